#!/bin/bash
# Usage: evidence.sh [--check]
# Writes the reports in proofs/ and the traces in counterexamples/traces/ again, or with --check fails if that would
# change anything but a stamp.
set -euo pipefail
program=$(realpath "${TILEVERIFY:-build/tileverify}")
unset GITHUB_ACTIONS

refresh() {
    local dump status
    mkdir -p proofs
    { grep -rlZ --include='*.md' --include='*.tex' '^\(<!--\|%\) Written by tileverify\.' proofs || true; } | xargs -0 rm -f
    rm -rf counterexamples/traces
    mkdir counterexamples/traces
    "$program" --no-settings --no-cache --quiet --timeout 600 --proofs proofs --no-certificates kernels/*.{tir,ttir,pair}
    for dump in counterexamples/*.{tir,ttir,pair}; do
        grep -qF ": ${dump##*/}" counterexamples/*.pair && continue # it is right alone
        status=0
        "$program" --no-settings --no-cache --verbose --timeout 600 --counterexamples counterexamples/traces "$dump" \
            > "counterexamples/traces/$(basename "${dump%.*}").txt" || status=$?
        ((status == 1)) || { echo "$dump: expected a finding, but the exit status is $status"; return 1; }
    done
}

if [[ ${1:-} != --check ]]; then
    refresh
    exit
fi
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
tar -c --exclude=target kernels counterexamples proofs | tar -x -C "$copy"
(cd "$copy"; refresh)
for folder in proofs counterexamples; do
    if ! diff -ru -I '^Stamp: ' "$folder" "$copy/$folder" > "$copy/changes"; then
        head -n 40 "$copy/changes"
        echo "$folder/ is stale: run 'make evidence' and commit the result"
        exit 1
    fi
done
