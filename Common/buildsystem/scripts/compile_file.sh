#!/usr/bin/env bash
# usage: compile_file.sh FILE PROGRAM NVCC [FLAG...]
#
# nvcc pastes file names into shell commands, so one with a quote or a $ in it would break them. It
# gets a copy under a plain name; #line keeps the real one in every message.
source "${BASH_SOURCE%/*}/common.sh"

file=$(realpath -s -- "$(with_home "$1")") program=$2
stage=${program%/*}
copy=$stage/source.cu
shown=$file

mkdir -p "$stage"
ln -sfn "${file%/*}/" "$stage/beside"
if [[ $file == *\"* && ${*:4} == *sm_* ]]; then
  # ptxas, which makes machine code, cannot read a name with a double quote: it is given a link.
  name=${file##*/}
  shown=$stage/quoted/${name//\"/\'}
  mkdir -p "${shown%/*}"
  ln -sf "$file" "$shown"
fi
escaped=${shown//\\/\\\\}
{
  printf '#line 1 "%s"\n' "${escaped//\"/\\\"}"
  without_byte_order_mark "$file"
} >"$copy"
exec "$3" "$copy" -o "$program" "-I$stage/beside" "${@:4}"
