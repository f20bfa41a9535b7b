#!/bin/sh
exec scripts/score.py tests/corpus --replay --undecided tests/corpus/undecided.txt
