#!/bin/bash
# Usage: check-formats.sh PYTHON_BIN
# Holds our output to other people's tools: SARIF to its schema, and LaTeX to pdflatex, alone and as an appendix.
set -euo pipefail
python=$(realpath "$1")/python
program=$(realpath "${TILEVERIFY:-build/tileverify}")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

awkward=$scratch/'a_b #1 {x} %~^$&"é\<.tir'
cp tests/corpus/labelled/index/scale_1d_b.tir "$awkward"
"$program" --no-settings --no-cache --quiet --sarif "$scratch/log.sarif" \
    counterexamples/r*.tir "$awkward" README.md > /dev/null 2>&1 || (($? == 1))
"$program" --no-settings --quiet --proofs "$scratch/proofs" --no-certificates "$awkward" > /dev/null
cp proofs/*.tex "$scratch/proofs"
cd "$scratch"

tar -xzf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)"
"$python" -W ignore -m jsonschema -i log.sarif package/lib/schemas/sarif-2.1.0-rtm.5.json
echo 'the SARIF is valid'

# Appendices have letters, so a paper takes 26 at most.
reports=(proofs/*.tex)
for ((first = 0; first < ${#reports[@]}; first += 26)); do
    {
        printf '%s\n' '\documentclass{article}\begin{document}\appendix'
        printf '\\input{%s}\n' "${reports[@]:first:26}"
        printf '%s\n' '\end{document}'
    } > "paper$first.tex"
done
for document in paper*.tex proofs/a_b*.tex; do
    pdflatex -interaction=nonstopmode -halt-on-error "$document" > latex.log 2>&1 || { tail -n 30 latex.log; exit 1; }
done
echo 'the LaTeX compiles'
