#!/bin/sh
# The Dockerfile's install step: install.sh cpu|cu12|cu13 [options of `uv pip install`]
set -eu
umask 022

case "$1,${RAPIDS:-0}" in
  cpu,0) extras=cluster,plot ;;
  cu1[23],0) extras=cluster,plot,$1 ;;
  cu1[23],1) extras=cluster,plot,rapids-$1 ;;
  *)
    echo "Error: RAPIDS must be 0, or 1 for cu12 and cu13; got '${RAPIDS:-0}' for $1" >&2
    exit 2
    ;;
esac
shift

here=$(dirname "$0")
prefix=/opt/netspine
build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
export UV_NO_CACHE=1 UV_PYTHON=$prefix/bin/python

python3 -m venv $prefix
$prefix/bin/pip install --quiet --no-cache-dir --target "$build" 'uv>=0.8'
"$build/bin/uv" build --quiet --wheel --out-dir "$build/dist" "$here/.."
wheel=$(echo "$build"/dist/*.whl)

# Some RAPIDS source packages are stubs that download when built, so take wheels only.
# Python cannot add bytecode to a read-only image, and would compile it at every start.
"$build/bin/uv" pip install --only-binary :all: --compile-bytecode "$@" "${wheel}[$extras]"

install -m 755 "$here/entrypoint.sh" $prefix/bin/entrypoint
install -m 755 "$here/make-keys.sh" $prefix/bin/make-keys
