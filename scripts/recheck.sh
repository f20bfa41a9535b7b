#!/bin/bash
# Usage: recheck.sh DIR...
# Has cvc5, which shares no code with Z3, confirm every .smt2 file under these folders: each of its questions
# must get the answer that its :status states, and one at least must be unsatisfiable. It also fails if a folder
# has no script. `tileverify recheck --export DIR` writes them.
set -euo pipefail

confirm() {
    local script stated answers
    for script; do
        stated=$(sed -n 's/^(set-info :status \([a-z]*\)).*/\1/p' "$script" | tr '\n' ' ')
        if [[ $stated != *unsat* ]]; then
            echo "$script: proves nothing: $(head -n 1 "$script")"
            continue
        fi
        answers=$(cvc5 --incremental --tlimit=600000 "$script" 2>&1 | tr '\n' ' ')
        if [[ $answers == "$stated" ]]; then echo confirmed; else echo "$script: cvc5 says: $answers"; fi
    done
}
export -f confirm

recheck() {
    local folder
    for folder; do
        [[ $(find -L "$folder" -name '*.smt2' -print -quit) ]] || echo "$folder: has no script to check"
    done
    find -L "$@" -name '*.smt2' -print0 | xargs -0 -r -n 4 -P "$(nproc)" bash -c 'confirm "$@"' confirm
}

(($#)) || { echo "usage: recheck.sh DIR..." >&2; exit 2; }
results=$(recheck "$@") || results+=$'\nnot every script was checked'
confirmed=$(grep -cx confirmed <<< "$results" || true)
if grep -vx -e confirmed -e '' <<< "$results"; then
    echo "cvc5 confirmed $confirmed scripts, but the proofs do not hold as a whole: see above"
    exit 1
fi
echo "cvc5 confirmed $confirmed scripts"
((confirmed > 0))
