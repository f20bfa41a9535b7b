#!/bin/sh
exec "${LITMUS:-build/tests/litmus/litmus}" check 101 200
