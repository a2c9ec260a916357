#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the autograder's image.
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"
python="$root/venv/bin/python"

if python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    python3 -m venv "$root/venv"
else
    # The image's Python is too old, or cannot make environments. uv fetches one that can.
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y python3-venv
    python3 -m venv "$root/bootstrap"
    "$root/bootstrap/bin/pip" install uv
    "$root/bootstrap/bin/uv" venv --seed --python 3.12 "$root/venv"
fi

"$python" -m pip install --requirement "$root/source/requirements.txt"
packages="$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')"
cp -R "$root/source/course/helpers" "$packages/"
"$python" -m compileall -q "$packages/helpers"
"$python" -P -c 'import helpers.classroom._autograder, helpers.practice._judge.process.server'
