#!/usr/bin/env bash
# usage: fetch.sh toolkit FETCH_TOOLKIT    puts a CUDA toolkit into .toolkit/cuda
#        fetch.sh cmake FETCH_TOOLKIT      prints the path of a recent CMake, fetching one if need be
#
# Both come as Python wheels, through pip. Neither needs root, and nothing outside .toolkit/ changes
# but pip's cache. A folder gets its real name only when it is complete.
source "${BASH_SOURCE%/*}/common.sh"

python=${PYTHON:-python3} may_fetch=$2
draft=.toolkit/incomplete

# Debian and Ubuntu leave pip out of Python, but any user may download their package of it.
borrow_pip_from_apt() {
  local folder=$PWD/$draft/apt
  local apt=(apt-get -qq -o "Dir::State::Lists=$folder/lists" -o "Dir::Cache=$folder/cache")
  command -v apt-get >/dev/null || return
  echo "This Python has no pip, so the system's package of it is downloaded too, and not installed."
  mkdir -p "$folder"/{lists/partial,cache}
  "${apt[@]}" update
  (cd "$folder" && "${apt[@]}" download python3-pip-whl && dpkg-deb -x ./*.deb .) || return
  mv "$folder"/usr/share/python-wheels/pip-*.whl "$draft/pip.whl"
  export PYTHONPATH=$draft/pip.whl
}

# install_wheels PIP_ARGUMENT...
install_wheels() {
  command -v "$python" >/dev/null || die "fetching needs python3, and there is none."
  if ! "$python" -m pip --version &>/dev/null; then
    if "$python" -m venv "$draft/venv" &>/dev/null; then
      python=$draft/venv/bin/python
    else
      borrow_pip_from_apt || die "fetching needs pip, which this Python lacks. Install python3-pip." \
        "Without root, use conda: see docs/installing.md."
    fi
  fi
  # pip unpacks in TMPDIR, which is often too small, and where an interrupted fetch would linger.
  mkdir -p "$draft/tmp"
  TMPDIR=$PWD/$draft/tmp PIP_ROOT_USER_ACTION=ignore PIP_REQUIRE_VIRTUALENV=0 PIP_USER=0 \
    "$python" -m pip install --disable-pip-version-check --no-deps --only-binary :all: \
    --target "$draft/wheels" "$@" ||
    die "the download failed. Run the same command to try again."
}

# Programs link against a stub of the driver's library, so that they build where there is no driver.
# The wheels have none. Each of its functions returns CUDA_ERROR_STUB_LIBRARY.
make_driver_stub() {
  local streams compiler
  read -ra compiler <<<"${CXX:-g++}"
  mkdir -p "$1/lib/stubs"
  for streams in -U -D; do
    "${compiler[@]}" -E -P "${streams}CUDA_API_PER_THREAD_DEFAULT_STREAM" -xc++ "$1/include/cuda.h"
  done | tr '\n;' ' \n' | # a declaration a line
    sed -nE 's/.*CUresult +(cu[A-Za-z0-9_]+) *\(.*/extern "C" int \1() { return 34; }/p' |
    sort -u | "${compiler[@]}" -xc++ - -shared -fPIC -Wl,-soname,libcuda.so.1 \
    -o "$1/lib/stubs/libcuda.so"
}

fetch_toolkit() {
  local root=$draft/wheels/nvidia/cu13 library
  require_usable_toolkit_path "$PWD/$FETCHED_TOOLKIT"
  cat <<TEXT
There is no nvcc here, so the CUDA 13.0 compiler, runtime and NVRTC will be fetched from NVIDIA's
Python wheels into $PWD/$FETCHED_TOOLKIT: about 200 MB to download, 500 MB on disk.
They are under NVIDIA's licence, the CUDA Toolkit End User License Agreement, and not this project's.
A copy of it will be in $FETCHED_TOOLKIT/licences. FETCH_TOOLKIT=0 forbids fetching.
TEXT
  install_wheels -r Common/buildsystem/toolkit-wheels.txt
  # Wheels cannot hold the links that nvcc and the linker look for.
  ln -s lib "$root/lib64"
  for library in "$root"/lib/*.so.*; do ln -sf "${library##*/}" "${library%.so.*}.so"; done
  make_driver_stub "$root"
  mkdir "$root/licences"
  mv "$draft"/wheels/*.dist-info "$root/licences"
  mv -T "$root" "$FETCHED_TOOLKIT"
}

fetch_cmake() {
  echo "There is no CMake 3.25 or later here, so Kitware's wheel of CMake 4.1 will be fetched into"
  echo "$PWD/.toolkit/cmake: about 30 MB, under the BSD licence. FETCH_TOOLKIT=0 forbids fetching."
  install_wheels cmake==4.1.2
  mv -T "$draft/wheels/cmake/data" .toolkit/cmake
}

# fetch_once FOLDER FUNCTION. Whatever an interrupted fetch left behind is thrown away first.
fetch_once() (
  mkdir -p .toolkit
  exec 9>.toolkit/lock
  flock 9
  [[ ! -d $1 ]] || return 0
  [[ ${may_fetch:-1} == 1 ]] || die "FETCH_TOOLKIT takes 0 or 1, not '$may_fetch'"
  rm -rf "$draft"
  trap 'rm -rf "$draft"' EXIT
  "$2" >&2
)

if [[ $1 == toolkit ]]; then
  [[ $may_fetch != 0 ]] || die "there is no nvcc, and fetching is off. Any one of these will do:" \
    "  - name an installed toolkit:  make CUDA_PATH=/path/to/cuda" \
    "  - on a cluster:               module load cuda" \
    "  - with conda:                 conda install -c conda-forge cuda-nvcc cuda-cudart-dev cuda-driver-dev" \
    "  - install NVIDIA's packages, as docs/installing.md describes" \
    "  - run make without FETCH_TOOLKIT=0, to have a toolkit fetched into .toolkit/"
  fetch_once "$FETCHED_TOOLKIT" fetch_toolkit
else
  installed=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p' || true)
  if [[ -n $installed ]] && printf '%s\n' 3.25 "$installed" | sort -CV; then
    command -v cmake
  else
    [[ $may_fetch != 0 || -d .toolkit/cmake ]] ||
      die "there is no CMake 3.25 or later, and fetching is off. Try: pip install cmake"
    fetch_once .toolkit/cmake fetch_cmake
    echo "$PWD/.toolkit/cmake/bin/cmake"
  fi
fi
