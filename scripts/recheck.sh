#!/bin/bash
# Usage: recheck.sh DIR...
# Has cvc5, which shares no code with Z3, confirm every .smt2 file under these folders: each of its questions
# must get the answer that its :status states, and one at least must be unsatisfiable. It also fails if a folder
# has no script, if a step of a proof has no certificate, or if a report's certificates are not all there.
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

compare_with_certificates() {
    local report=$1 promised found
    sed -n 's/^- \([0-9]* of the steps have no certificate\).*/\1/p' "$report" | while read -r lack; do echo "$report: $lack"; done
    promised=$(sed -n 's/^- The folder .* has \([0-9]*\) SMT-LIB script.*/\1/p' "$report")
    [[ $promised ]] || return 0
    found=$(grep -ls '^(check-sat)' "${report%.md}".certificates/*.smt2 | wc -l) || true
    ((found == promised)) || echo "$report: names $promised scripts, but there are $found"
}

recheck() {
    local folder report
    for folder; do
        [[ $(find -L "$folder" -name '*.smt2' -print -quit) ]] || echo "$folder: has no script to check"
        find -L "$folder" -name '*.md' -print0 | while IFS= read -r -d '' report; do compare_with_certificates "$report"; done
    done
    find -L "$@" -name '*.smt2' -print0 | xargs -0 -r -n 16 -P "$(nproc)" bash -c 'confirm "$@"' confirm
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
