#!/bin/bash
# Usage: run.sh PROGRAM...
# Runs test programs side by side. Each ends its output with "N passed, N failed"; so does this, with the sums.
set -u
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT

# shellcheck disable=SC2016
printf '%s\0' "$@" | xargs -0 -P "$(nproc)" -I '{}' \
    sh -c 'log=$2/$(basename "$1"); "$1" < /dev/null > "$log" 2>&1; echo $? > "$log.status"' sh '{}' "$logs"

passed=0 failed=0
for program; do
    log=$logs/$(basename "$program")
    read -r good bad < <(sed -n 's/^\([0-9]*\) passed, \([0-9]*\) failed$/\1 \2/p' "$log" | tail -n 1)
    good=${good:-0} bad=${bad:-0}
    if ((bad == 0)) && [[ $good == 0 || $(< "$log.status") != 0 ]]; then
        bad=1
    fi
    if ((bad)); then
        sed '/^[0-9]* passed, [0-9]* failed$/d' "$log"
        printf 'FAIL  %s (%d of %d)\n' "$program" "$bad" $((good + bad))
    else
        printf 'ok    %s (%d)\n' "$program" "$good"
    fi
    ((passed += good, failed += bad))
done
echo "$passed passed, $failed failed"
((passed > 0 && failed == 0))
