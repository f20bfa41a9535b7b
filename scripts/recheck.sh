#!/bin/bash
# Usage: recheck.sh DIR...
# Has cvc5, which shares no code with Z3, confirm every .smt2 file under these folders: each of its questions
# must get the answer that its :status states, and one at least must be unsatisfiable.
set -euo pipefail

confirm() {
    local script stated answers
    for script; do
        stated=$(sed -n 's/^(set-info :status \([a-z]*\)).*/\1/p' "$script" | tr '\n' ' ')
        answers=$(cvc5 --incremental --tlimit=600000 "$script" 2>&1 | tr '\n' ' ')
        if [[ $stated == *unsat* && $answers == "$stated" ]]; then echo confirmed; else echo "$script: cvc5 says: $answers"; fi
    done
}
export -f confirm

results=$(find "$@" -name '*.smt2' -print0 | xargs -0 -r -n 16 -P "$(nproc)" bash -c 'confirm "$@"' confirm)
confirmed=$(grep -cx confirmed <<< "$results" || true)
if grep -vx -e confirmed -e '' <<< "$results"; then
    echo "cvc5 confirmed $confirmed scripts, but not those above"
    exit 1
fi
echo "cvc5 confirmed $confirmed scripts"
((confirmed > 0))
