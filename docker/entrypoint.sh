#!/bin/sh
# Run a command under any uid, in a read-only image and without a home.
set -eu

uid=$(id -u)

writable() {
  [ -d "$1" ] && [ -w "$1" ]
}

# Numba's cache holds pickles, so whoever can write to it can run code as this user.
private() {
  [ ! -L "$1" ] && writable "$1" || return 1
  case $(stat -c %u:%a "$1") in
    "$uid":700 | "$uid":2700) return 0 ;;
    *) return 1 ;;
  esac
}

# Its name is the same at every run, so that kernels compile once.
cache_folder() {
  for parent in "${NETSPINE_CACHE:-}" "${TMPDIR:-}" /tmp /var/tmp /dev/shm; do
    [ -n "$parent" ] || continue
    folder=$parent/.netspine-$uid
    mkdir -m 700 "$folder" 2>/dev/null || true
    if private "$folder"; then
      realpath "$folder"
      return
    fi
    if [ -e "$folder" ] || [ "$parent" = "${NETSPINE_CACHE:-}" ]; then
      echo "Warning: not caching in $folder, which is not a private, writable folder" >&2
    fi
  done
}

cache=$(cache_folder)
if [ -n "$cache" ]; then
  # Unlike machines that share a folder must not race for the same file names.
  processor=$(grep -m 1 -E '^(flags|Features)' /proc/cpuinfo | cksum | cut -d ' ' -f 1)
  # Apptainer passes on the host's settings, which may name folders that it does not mount.
  writable "${NUMBA_CACHE_DIR:-}" || export NUMBA_CACHE_DIR="$cache/numba-$processor"
  writable "${CUPY_CACHE_DIR:-}" || export CUPY_CACHE_DIR="$cache/cupy"
  writable "${HOME:-}" || export HOME="$cache"
  if ! writable "${TMPDIR:-}"; then
    if writable /tmp; then export TMPDIR=/tmp; else export TMPDIR="$cache"; fi
  fi
else
  echo "Warning: no folder for a cache, so kernels compile at every run; set NETSPINE_CACHE" >&2
  export CUPY_CACHE_IN_MEMORY=1
fi

# Python's getpass.getuser() raises for a uid that has neither this nor a line in /etc/passwd.
export USER="${USER:-netspine}"

if [ -n "${NETSPINE_TLS:-}" ]; then
  export DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION=True
  export DASK_DISTRIBUTED__COMM__DEFAULT_SCHEME=tls
  export DASK_DISTRIBUTED__COMM__TLS__CA_FILE="$NETSPINE_TLS/cert.pem"
  for role in SCHEDULER WORKER CLIENT; do
    export "DASK_DISTRIBUTED__COMM__TLS__${role}__CERT=$NETSPINE_TLS/cert.pem"
    export "DASK_DISTRIBUTED__COMM__TLS__${role}__KEY=$NETSPINE_TLS/key.pem"
  done
  # Dask serves logs and a proxy over HTTP, to anyone, even with --no-dashboard.
  export DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES='["distributed.http.health"]'
  export DASK_DISTRIBUTED__WORKER__HTTP__ROUTES='["distributed.http.health"]'
fi

exec "$@"
