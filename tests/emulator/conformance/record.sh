#!/usr/bin/env bash
# Records NAME.expected from a real GPU of compute capability 8.0 or later.
#
# usage: record.sh [NAME.cu...]     (every program in this folder by default)
#
# A program's output is kept only if it ends well and is the same in two runs.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

record() {
  local source=$1 program flags
  program=$work/$(basename "$source" .cu)
  read -ra flags <<<"$(sed -n 's|^// Flags:||p' "$source")"
  nvcc -std=c++17 -O2 -lineinfo -arch=sm_80 "$source" -lcuda "${flags[@]}" -o "$program" &&
    timeout 60 "$program" >"$program.first" &&
    timeout 60 "$program" | cmp - "$program.first" &&
    cp "$program.first" "${source%.cu}.expected"
}

(($#)) || set -- "$(dirname "$0")"/*.cu
status=0
for source in "$@"; do
  if record "$source"; then
    echo "recorded $source"
  else
    echo "NOT recorded: $source" >&2
    status=1
  fi
done
exit "$status"
