#!/bin/sh
# Write cert.pem and key.pem for one Dask cluster, unless the folder holds a valid pair.
# The certificate is its own authority, so only holders of this key can connect.
set -eu
umask 077

folder=${1:?usage: make-keys FOLDER}
mkdir -p "$folder"
case $(stat -c %u:%a "$folder") in
  "$(id -u)":700 | "$(id -u)":2700) ;;
  *)
    echo "Error: $folder must be a folder of yours with mode 700, or others could take the key" >&2
    exit 2
    ;;
esac

cd "$folder"
if [ -s key.pem ] && openssl x509 -in cert.pem -checkend 0 >/dev/null 2>&1; then
  exit 0
fi
if ! log=$(openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 365 \
  -subj /CN=netspine -keyout key.pem -out cert.pem 2>&1); then
  echo "$log" >&2
  exit 1
fi
