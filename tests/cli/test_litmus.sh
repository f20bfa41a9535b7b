#!/bin/sh
exec "${LITMUS:-build/tests/litmus/litmus}" check 1 200
