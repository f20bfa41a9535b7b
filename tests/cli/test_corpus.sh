#!/bin/sh
exec scripts/score.py tests/corpus --flags='--timeout 600' --replay --every "${CORPUS_STEP:-1}" \
    --undecided tests/corpus/undecided.txt
