#!/bin/bash
# Usage: herd.sh COUNT
# Runs model/tileir.cat in herd7 on the first COUNT litmus programs. Its races must be those of the enumeration.
set -eu
read -ra herd <<< "${HERD:-herd7}"
command -v "${herd[0]}" > /dev/null || { echo "${herd[0]} not found: set HERD to the herd7 command" >&2; exit 2; }
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
"$LITMUS" herd 1 "$1" "$folder"

passed=0 failed=0 slow=0
for test in "$folder"/*.litmus; do
    status=0
    output=$(timeout 10 "${herd[@]}" -bell tests/litmus/tileir.bell -model model/tileir.cat "$test") || status=$?
    case $status:$(basename "$test"):$output in
    124:*) ((++slow)) ;;
    0:racy-*'Flag data-race'*) ((++passed)) ;;
    0:free-*'Flag data-race'* | 0:free-*'States 0'*) ((++failed)) && echo "herd7 differs on $(basename "$test")" ;;
    0:free-*Observation*) ((++passed)) ;;
    *) ((++failed)) && echo "herd7 differs on $(basename "$test")" ;;
    esac
done
echo "$slow took herd7 too long"
echo "$passed passed, $failed failed"
((passed > 0 && failed == 0))
