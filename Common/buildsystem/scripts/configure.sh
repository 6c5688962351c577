#!/usr/bin/env bash
# usage: configure.sh CACHE CUDA_PATH FETCH_TOOLKIT "NEED..." [NVCC_FLAG...]
#
# Finds out what this machine has, and prints the folder in which each fact is a small file. The
# folder is named after all that the answers depend on, so a repeated call only prints its name.
source "${BASH_SOURCE%/*}/common.sh"

cache=$1 cuda_path=$2 may_fetch=$3
read -ra needs <<<"$4"
user_flags=("${@:5}")

put() { printf '%s' "$2" >"$1"; }

# Each argument as one word for the shell that Make starts, which cannot read all that %q writes.
shell_words() {
  local word
  for word; do
    [[ $word != *[!A-Za-z0-9_/.+=,-]* ]] || word="'${word//\'/\'\\\'\'}'"
    printf '%s ' "$word"
  done
}

# The compilers' paths and dates, and the flags that nvcc takes from its environment.
compilers() {
  local host=gcc
  [[ ${user_flags[0]-} != -ccbin ]] || host=${user_flags[1]}
  stat -Lc '%n %Y' -- "$nvcc" "$(command -v -- "$host")" 2>&1 || true
  echo "${NVCC_PREPEND_FLAGS-} ${NVCC_APPEND_FLAGS-} ${NVCC_CCBIN-}"
}

# Installing a library changes a folder's date; another driver or cluster node has another boot id.
fingerprint() {
  compilers
  printf '%s\n' "${user_flags[@]}" /dev/nvidia[0-9]* "${CUDA_VISIBLE_DEVICES-all}" \
    "${LD_LIBRARY_PATH-}" "${CPATH-}" "${CONDA_PREFIX-}" "${CMAKE_PREFIX_PATH-}"
  command -v mpicxx || true
  cat /proc/sys/kernel/random/boot_id Common/buildsystem/{needs.txt,gpus.cu} "$0" 2>&1 || true
  stat -Lc %Y /etc/ld.so.cache /usr/{,local/}include "${nvcc%/*}"/../{,targets/*/}{include,lib} \
    2>&1 || true
}

# ---- The toolkit and the GPUs -------------------------------------------------------------------

# nvcc knows best where its files are: conda, the HPC SDK and Debian each put them elsewhere.
ask_nvcc() { sed -n "s/^#\\$ $1=//p" <<<"$dry_run" | tail -n 1; }

# folder_holding FILE FOLDER...
folder_holding() {
  local folder
  for folder in "${@:2}"; do
    if [[ -e $folder/$1 ]]; then realpath -- "$folder" && return; fi
  done
  die "the toolkit of $nvcc has no $1." "With conda: conda install -c conda-forge cuda-cudart-dev"
}

# nvcc hands -Xlinker's value to a shell of its own, so a path with spaces needs quotes of its own.
# It escapes an apostrophe, which must therefore stand outside them.
run_path() {
  local folder=${1//\'/\"\'\"}
  [[ $folder != *[!A-Za-z0-9_/.+-]* ]] || folder="\"$folder\""
  printf '%s\n' -Xlinker "-rpath=$folder"
}

# The folders that the user's flags name with -L. A program must never load a stub.
users_library_folders() {
  local flag previous=
  for flag in "${user_flags[@]}"; do
    [[ $previous != -L ]] || flag=-L$flag
    previous=$flag
    [[ $flag != -L?* || $flag == *stubs* ]] || realpath -m -- "${flag#-L}"
  done
}

probe_toolkit() {
  local dry_run top here includes libraries library folder
  dry_run=$("$nvcc" "${user_flags[@]}" --dryrun -c Common/buildsystem/gpus.cu 2>&1) ||
    explain_failed_trial "$dry_run"
  top=$(ask_nvcc TOP) here=$(ask_nvcc _HERE_)
  mapfile -t includes < <(ask_nvcc INCLUDES | xargs -rn1 | sed 's/^-I//')
  mapfile -t libraries < <(ask_nvcc LIBRARIES | xargs -rn1 | sed 's/^-L//')
  folder=$(folder_holding cuda_runtime.h "${includes[@]}" /usr/include)
  library=$(folder_holding libcudart.so "${libraries[@]}" "$top/lib" /usr/lib/*-linux-gnu)

  put "$1/nvcc" "$nvcc"
  put "$1/bin2c" "$(PATH=$here:${nvcc%/*}:$PATH command -v bin2c)"
  put "$1/root" "$(realpath -- "${top:-$here/..}")"
  put "$1/include" "$folder"
  put "$1/library" "$library"
  put "$1/version" "$version"
  put "$1/identity" "$(compilers | cksum)"
  put "$1/supported_sms" "$("$nvcc" --list-gpu-code | sed -n 's/^sm_\([0-9]*\)$/\1/p' | sort -nu | xargs)"

  # The old kind of run path, because it wins over another toolkit on LD_LIBRARY_PATH.
  mapfile -t link < <(
    printf '%s\n' "-L$library" -Xlinker --disable-new-dtags
    { echo "$library" && users_library_folders; } | while read -r folder; do run_path "$folder"; done
  )
  put "$1/link" "$(shell_words "${link[@]}")"
}

explain_failed_trial() {
  local errors remedy="Look at EXTRA_NVCCFLAGS, EXTRA_CCFLAGS, EXTRA_LDFLAGS and HOST_COMPILER."
  errors=$(grep -iE -m 4 'error|fatal|cannot|no such|not found' <<<"$1" || tail -n 4 <<<"$1")
  if [[ $1 =~ unsupported\ (GNU|clang)\ version|/c\+\+/|/bits/ ]]; then
    remedy="The host compiler does not suit CUDA $version. Name another, as in HOST_COMPILER=g++-12."
  elif [[ $1 == *"host compiler"* || $1 == *cc1plus* ]]; then
    remedy="nvcc needs a C++ compiler: install g++, or name one with HOST_COMPILER."
  fi
  die "$nvcc cannot build a trial program:" "$errors" "$remedy"
}

probe_gpus() {
  local output sm name supported best sms=() reason=
  output=$("$nvcc" Common/buildsystem/gpus.cu -o "$1/gpus" -cudart shared "${link[@]}" \
    "${user_flags[@]}" 2>&1) || explain_failed_trial "$output"
  if output=$("$1/gpus" 2>&1); then
    while read -r sm name; do
      # A GPU newer than the toolkit runs what was built for the nearest older one.
      best=
      for supported in $(<"$1/supported_sms"); do ((supported > sm)) || best=$supported; done
      [[ -z $best ]] || sms+=("$best")
      reason="the $name (compute capability ${sm%?}.${sm: -1}) is too old for CUDA $version"
    done <<<"$output"
    put "$1/gpus.txt" "$output"
  else
    reason=$output
  fi
  put "$1/gpu_sms" "${sms[*]}"
  ((${#sms[@]} > 0)) || put "$1/why_no_gpu" "$reason"
}

probe_machine() {
  local version link
  require_usable_toolkit_path "$nvcc"
  version=$("$nvcc" --version | sed -n 's/.*release \([0-9]*\.[0-9]*\).*/\1/p') || true
  [[ -n $version ]] || die "$nvcc --version names no release: it is damaged, or not NVIDIA's." \
    "Name another toolkit with CUDA_PATH, or install it again. Delete a fetched one: rm -r .toolkit"
  ((${version%.*} * 100 + ${version#*.} >= 1201)) ||
    die "$nvcc is CUDA $version, and the samples need 12.1 or later." \
      "Name a newer toolkit with CUDA_PATH, or see docs/installing.md."
  probe_toolkit "$1"
  probe_gpus "$1"
  mkdir "$1/needs"
}

# ---- The needs ----------------------------------------------------------------------------------

existing_prefixes() {
  local prefix
  for prefix; do [[ ! -d $prefix ]] || realpath -- "$prefix" "$prefix"/targets/*/; done
}

# Where to look for a library, a line each. The HPC SDK's math_libs comes before the compiler's own
# search (the empty line), which could find another toolkit's copy.
prefixes_to_try() {
  local given
  IFS=: read -ra given <<<"${CMAKE_PREFIX_PATH-}"
  existing_prefixes "$(<"$facts/root")/../../math_libs"{"/$(<"$facts/version")",}
  echo
  existing_prefixes "${given[@]}" "${nvcc%/bin/*}" "${CONDA_PREFIX-}"
}

# try_need FOLDER PREFIX: builds a trial program; if that works, keeps the flags that it took.
try_need() {
  local compile=("${compile[@]}") link=("${link[@]}") folder
  if [[ -n $2 ]]; then
    [[ -f $2/include/$header ]] || return 1
    compile+=(-isystem "$2/include")
    for folder in "$2"/lib{64,}; do
      [[ ! -d $folder ]] || mapfile -tO "${#link[@]}" link < <(echo "-L$folder" && run_path "$folder")
    done
  fi
  if [[ -n $header ]]; then
    printf '#include <%s>\nint main() {}\n' "$header" >"$1/trial.cpp"
    "$nvcc" "$1/trial.cpp" -o "$1/trial" -cudart none -nodlink "${compile[@]}" "${link[@]}" \
      "${user_flags[@]}" >>"$1/trial.log" 2>&1 || return 1
  fi
  put "$1/compile" "$(shell_words "${compile[@]}")"
  put "$1/link" "$(shell_words "${link[@]}")"
}

probe_need() {
  local header=${need_column[$need.header]} host=${need_column[$need.host]-}
  local wrapper=${need_column[$need.wrapper]-} libraries compile=() link word
  read -ra libraries <<<"${need_column[$need.libraries]}"
  link=("${libraries[@]/#/-l}")
  [[ -z $header ]] || compile+=("-DHAVE_${need^^}")
  [[ -z $host ]] || compile+=(-Xcompiler "$host") link+=(-Xcompiler "$host")
  for word in $([[ -z $wrapper ]] || "$wrapper" -show 2>/dev/null); do
    case $word in
      -I*) compile+=(-isystem "${word#-I}") ;;
      -L*) link+=("$word" -Xlinker "-rpath=${word#-L}") ;;
      -l*) link+=("$word") ;;
    esac
  done
  for word in least only launcher; do put "$1/$word" "${need_column[$need.$word]-}"; done

  while read -r word; do try_need "$1" "$word" && return; done < <(prefixes_to_try)
  put "$1/missing" "needs $need, which was not found (${need_column[$need.remedy]})"
}

# ---- Each answer is found once ------------------------------------------------------------------

# once FOLDER PROBE. The folder appears whole or not at all, whoever else is running or interrupted.
once() (
  [[ ! -d $1 ]] || return 0
  mkdir -p "${1%/*}"
  draft=$(mktemp -d "$1.XXXXXX")
  trap 'rm -rf "$draft"' EXIT
  "$2" "$draft"
  chmod a+rx "$draft"
  mv -T "$draft" "$1" 2>/dev/null || [[ -d $1 ]]
)

nvcc=$(find_nvcc "$cuda_path")
if [[ -z $nvcc ]]; then
  bash "${BASH_SOURCE%/*}/fetch.sh" toolkit "$may_fetch" >&2
  nvcc=$(find_nvcc "")
fi
facts=$cache/$(fingerprint | cksum | cut -d' ' -f1)
once "$facts" probe_machine
for need in "${needs[@]}"; do
  [[ -d $facts/needs/$need ]] || once "$facts/needs/$need" probe_need &
done
wait
echo "$facts"
