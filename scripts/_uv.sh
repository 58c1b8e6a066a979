# Sourced by the other scripts: moves to the checkout's root and puts uv on the PATH.
cd "$(dirname "$0")/.."

if ! command -v uv >/dev/null 2>&1; then
  if [ ! -x .uv/bin/uv ]; then
    for python in python3 python3.14 python3.13 python3.12 python3.11 python ""; do
      [ -n "$python" ] || { echo "Toolwire needs Python 3.11 or newer, and found none on the PATH." >&2; exit 1; }
      "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    echo "Installing uv into .uv/ (once)." >&2
    "$python" -m venv .uv
    .uv/bin/python -m pip install --quiet --disable-pip-version-check uv
  fi
  PATH="$PWD/.uv/bin:$PATH"
fi
