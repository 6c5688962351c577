#!/bin/sh
# Writes the entry points that follow from the toolkit's headers: see generate.awk.
#
# usage: generate.sh CUDA_INCLUDE_DIR COMPILER... > stubs.cpp
set -eu
here=$(dirname "$0")
include=$1
shift

# These macros make the headers declare every name that a program may be linked against.
headers='#define CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#include <cuda_runtime_api.h>'

declarations=$(printf '%s\n' "$headers" | "$@" -E -P -x c++ -isystem "$include" -)
printf '// Written by generate.sh.\n%s\n' "$headers"
printf '%s\n' "$declarations" |
  awk -f "$here/generate.awk" part=twins "$here/twins.txt" part=typedefs "$include/cudaTypedefs.h" \
    part=declarations RS=';' -
