#!/bin/sh
# Runs a driver on each problem of suite.txt, in a process of its own. The working folder must hold the matrices.
# Usage: run.sh DRIVER [OPTION] > results.tsv
while read -r problem; do
  timeout 120 "$@" "$problem" </dev/null || echo "no result for $problem" >&2
done <"$(dirname "$0")/suite.txt"
