# shellcheck shell=bash
# What the scripts share. Each is run from the top of the checkout.

set -euo pipefail
shopt -s nullglob

die() {
  printf 'error: %s\n' "$1" >&2
  shift
  (($# == 0)) || printf '%s\n' "$@" >&2
  exit 1
}

# zsh and sh leave the ~ of `make FILE=~/mine.cu` as it is.
with_home() { printf '%s\n' "${1/#\~\//"$HOME"/}"; }

without_byte_order_mark() { LC_ALL=C sed '1s/^\xef\xbb\xbf//' -- "$1"; }

# ---- The table of needs -------------------------------------------------------------------------

# need_column[cublas.header], .libraries, .remedy, and one entry for each of the need's settings.
declare -A need_column
known_needs=()

read_table() {
  local need header libraries settings remedy setting
  while IFS='|' read -r need header libraries settings remedy; do
    known_needs+=("$need")
    need_column[$need.header]=$header
    need_column[$need.libraries]=$libraries
    need_column[$need.remedy]=$remedy
    for setting in $settings; do need_column[$need.${setting%%=*}]=${setting#*=}; done
  done < <(sed -E '/^#/d; s/\r//; s/ *\| */|/g' Common/buildsystem/needs.txt)
}
read_table

is_need() { [[ -v need_column[$1.header] ]]; }

# The `// Needs:` lines of the files given, as "FILE:WORDS".
needs_lines() { grep -aH '^// Needs:' -- "$@" /dev/null | sed 's|// Needs:||; s/\r//' || true; }

# ---- The toolkit --------------------------------------------------------------------------------

FETCHED_TOOLKIT=.toolkit/cuda

# find_nvcc CUDA_PATH: prints nvcc's path, or nothing. An installed toolkit wins over a fetched one.
find_nvcc() {
  local cuda_path root usual
  cuda_path=$(with_home "$1")
  if [[ -n $cuda_path ]]; then
    # An activated conda environment points CUDA_PATH at targets/, two folders below its nvcc.
    for root in "${cuda_path%/targets/*}" "$cuda_path"; do
      if [[ -x $root/bin/nvcc ]]; then realpath -s -- "$root/bin/nvcc" && return; fi
    done
    die "CUDA_PATH is '$cuda_path', but there is no $cuda_path/bin/nvcc." \
      "Set it to the folder that holds bin/nvcc, or unset it to have the usual places searched."
  fi
  command -v nvcc && return
  IFS=: read -ra usual <<<"${CUDA_SEARCH_PATH-$(usual_places)}"
  for root in "${usual[@]}" "$PWD/$FETCHED_TOOLKIT"; do
    if [[ -x $root/bin/nvcc ]]; then echo "$root/bin/nvcc" && return; fi
  done
}

# nvcc pastes its own path, unescaped, into shell commands, PATH and its rules for Make.
require_usable_toolkit_path() {
  [[ $1 != *[\$\`\"\\:\;#%=]* && $1 != *"  "* ]] ||
    die "a toolkit cannot work from $1." \
      "Its path has two spaces in a row, or one of \$ \` \" \\ : ; # % =" \
      "Rename that folder, or name a toolkit that is elsewhere with CUDA_PATH."
}

usual_places() {
  {
    printf '%s\n' "${CUDA_HOME-}" "${CONDA_PREFIX-}" /usr/local/cuda /opt/cuda
    printf '%s\n' /usr/local/cuda-* /opt/nvidia/hpc_sdk/Linux_*/*/compilers | sort -rV
  } | grep . | paste -sd:
}
