#!/bin/sh
exec "${LITMUS:-build/tests/litmus/litmus}" weaken
