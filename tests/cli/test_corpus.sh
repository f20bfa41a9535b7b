#!/bin/sh
exec scripts/score.py tests/corpus --flags='--timeout 600' --replay --undecided tests/corpus/undecided.txt
