#!/bin/bash
# Usage: recheck.sh DIR...
# Has cvc5, which shares no code with Z3, confirm that every .smt2 file under these folders is unsatisfiable.
set -euo pipefail

confirm() {
    local script answers
    for script; do
        answers=$(cvc5 --incremental --tlimit=120000 "$script" 2>&1 | sort -u | tr '\n' ' ')
        if [[ $answers == 'unsat ' ]]; then echo confirmed; else echo "$script: cvc5 says: $answers"; fi
    done
}
export -f confirm

results=$(find "$@" -name '*.smt2' -print0 | xargs -0 -r -n 16 -P "$(nproc)" bash -c 'confirm "$@"' confirm)
confirmed=$(grep -cx confirmed <<< "$results" || true)
if grep -vx -e confirmed -e '' <<< "$results"; then
    echo "cvc5 confirmed $confirmed certificates, but not those above"
    exit 1
fi
echo "cvc5 confirmed $confirmed certificates"
((confirmed > 0))
