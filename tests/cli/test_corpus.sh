#!/bin/sh
exec scripts/score.py tests/corpus --undecided tests/corpus/undecided.txt
