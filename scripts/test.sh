#!/usr/bin/env bash
# Install everything that the tests need, into .venv and with apt, then run them. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(chromium cmake espeak-ng ffmpeg g++ pocketsphinx-testdata python3-dev python3-venv sctk)
if ! command -v apt-get >/dev/null; then
    echo "apt-get not found; install the equivalents of these Debian packages yourself: ${packages[*]}" >&2
elif ! dpkg -s "${packages[@]}" >/dev/null 2>&1; then
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    [[ $EUID == 0 ]] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null
fi

python3 -m venv .venv
source .venv/bin/activate
# pip installs torch, so that its configuration chooses between the CPU and CUDA builds. uv is faster for the rest.
pip install -qq --no-compile uv torch==2.13.0
uv pip install -q -e ".[test]"

# One single-threaded worker on each of two cores. A file's tests share a worker, and so their fixtures.
OMP_NUM_THREADS=1 pytest --numprocesses 2 --dist loadfile "$@"
