#!/usr/bin/env bash
# usage: doctor.sh CUDA_PATH [NVCC_FLAG...]
#
# Says what this machine has, and what to do about whatever is wrong. It downloads nothing, and goes
# on past each problem. Having no GPU, or no optional library, is not one.
source "${BASH_SOURCE%/*}/common.sh"

problems=0
row() {
  printf '%-8s %-20s %s\n' "$1" "$2" "$3"
  (($# == 3)) || printf '%s\n' "${@:4}" | sed 's/^/                              /'
}
ok() { row ok "$@"; }
note() { row absent "$@"; }
problem() { row PROBLEM "$@" && problems=$((problems + 1)); }

first_line_of() { "$@" 2>/dev/null | sed -n 1p; }

examine_compilers() {
  local host=${HOST_COMPILER:-g++} emulator_compiler version
  if version=$(first_line_of "$host" --version); then
    ok "host compiler" "$version"
  else
    problem "host compiler" "there is no $host" "Install g++, or name one with HOST_COMPILER."
  fi
  read -ra emulator_compiler <<<"${CXX:-g++}"
  if "${emulator_compiler[@]}" -fsyntax-only -std=c++20 -xc++ - \
    <<<'static_assert(__cplusplus >= 202002L);' 2>/dev/null; then
    ok "C++20" "${CXX:-g++} can build the emulator"
  else
    problem "C++20" "${CXX:-g++} cannot build the emulator" "Name g++ 11 or later with CXX."
  fi
}

# The fetch goes through pip, a new virtual environment's, or one borrowed from apt.
examine_pip() {
  local python=${PYTHON:-python3}
  if "$python" -m pip --version &>/dev/null || "$python" -m ensurepip --version &>/dev/null; then
    ok pip "$python can fetch a toolkit"
  elif "$python" --version &>/dev/null && command -v apt-get >/dev/null; then
    ok pip "$python has none, so a fetch will borrow the system's package of it"
  else
    problem pip "there is no $python with pip, so nothing can be fetched" \
      "Install python3-pip. Without root, use conda: see docs/installing.md."
  fi
}

# Sets facts, or leaves it empty.
examine_toolkit() {
  local nvcc errors
  facts=
  if ! nvcc=$(find_nvcc "$1" 2>&1); then
    nvcc=${nvcc#error: }
    problem toolkit "${nvcc%%$'\n'*}" "${nvcc#*$'\n'}"
  elif [[ -z $nvcc ]]; then
    problem toolkit "there is no nvcc on PATH or in the usual places" \
      "\`make run\` fetches one, without root; or set CUDA_PATH. See docs/installing.md."
    examine_pip
  elif errors=$(bash "${BASH_SOURCE%/*}/configure.sh" "$scratch" "$1" 0 "${known_needs[*]}" \
    "${@:2}" 2>&1); then
    facts=${errors##*$'\n'}
    ok toolkit "CUDA $(<"$facts/version"), $nvcc" "It builds for $(<"$facts/supported_sms")."
  else
    problem toolkit "$nvcc does not work" "$errors"
  fi
}

examine_driver() {
  local report driver_cuda toolkit
  if ! command -v nvidia-smi >/dev/null; then
    [[ -f $facts/gpus.txt ]] || note driver "no nvidia-smi, so probably no NVIDIA driver" \
      "Programs will run on the emulator. With an NVIDIA GPU, see docs/installing.md."
    return 0
  fi
  if ! report=$(nvidia-smi 2>&1); then
    problem driver "nvidia-smi says: ${report%%$'\n'*}" \
      "After an update of the driver, reboot. In a container, pass --gpus all."
    return 0
  fi
  driver_cuda=$(sed -n 's/.*CUDA Version: *\([0-9.]*\).*/\1/p' <<<"$report")
  ok driver "$(sed -n 's/.*Driver Version: *\([0-9.]*\).*/\1/p' <<<"$report"), for CUDA up to $driver_cuda"
  [[ -n $facts && -n $driver_cuda ]] || return 0
  toolkit=$(<"$facts/version")
  if printf '%s\n' "$toolkit" "$driver_cuda" | sort -CV; then
    ok versions "the driver is new enough for the toolkit"
  elif [[ ${toolkit%.*} == "${driver_cuda%.*}" ]]; then
    row partly versions "the driver runs CUDA $toolkit's machine code, but cannot compile its PTX" \
      "The samples of chapter 5 need that. Update the driver, or use a CUDA $driver_cuda toolkit."
  else
    problem versions "the driver is too old for CUDA $toolkit" \
      "Update the driver, or name a CUDA $driver_cuda toolkit with CUDA_PATH."
  fi
}

examine_gpus() {
  local sm name
  if [[ -f $facts/why_no_gpu ]]; then
    note GPU "none that works: $(<"$facts/why_no_gpu")" "\`make run\` will use the emulator."
  else
    while read -r sm name || [[ -n $sm ]]; do
      ok GPU "$name, compute capability ${sm%?}.${sm: -1}"
    done <"$facts/gpus.txt"
  fi
}

examine_libraries() {
  local need
  for need in "${known_needs[@]}"; do
    [[ -n ${need_column[$need.header]} ]] || continue
    if [[ -f $facts/needs/$need/missing ]]; then
      note "$need library" "its samples are skipped. To get it: ${need_column[$need.remedy]}"
    else
      ok "$need library" "${need_column[$need.header]} compiles and links"
    fi
  done
}

build_and_run() {
  local output
  [[ ! -f $facts/why_no_gpu || -x $BUILD_DIR/bin/cuemu ]] ||
    echo "(building the emulator for a real run takes a minute or two)"
  if output=$("${MAKE:-make}" -s run SAMPLE=104 FILE= ARGS= 2>&1); then
    ok "build and run" "104_vector_add passes $(sed -n 's/^==== Summary, //p' <<<"$output")"
  else
    problem "build and run" "104_vector_add does not pass" "$(tail -n 12 <<<"$output")" \
      "docs/troubleshooting.md lists the usual messages."
  fi
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

examine_compilers
examine_toolkit "$@"
examine_driver
if [[ -n $facts ]]; then
  examine_gpus
  examine_libraries
  build_and_run
fi
((problems == 0)) || die "problems found: $problems"
echo "No problems."
