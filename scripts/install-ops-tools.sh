#!/bin/sh
# Installs what tests/ops needs into .tools/. With `all`, also what its slow tests need.
set -eu
. "$(dirname "$0")/installing.sh"

from_conda_forge ops kubernetes-helm valkey-server

# conda-forge's Prometheus lacks promtool. Debian's is only unpacked, since installing it would start a service.
if [ ! -x "$tools/ops-prometheus/bin/promtool" ] && ! has promtool; then
    apt_get update
    mkdir -p "$tools/ops-prometheus/bin"
    (
        cd "$tools/ops-prometheus"
        apt-get -qq download prometheus
        apt-get -qq download promtool 2>/dev/null || true # a package of its own only in some releases
        for package in *.deb; do dpkg-deb --extract "$package" . && rm "$package"; done
        mv usr/bin/* bin/
    )
fi
[ "${1:-}" = all ] || exit 0

from_conda_forge ops-slow kubernetes-server kubernetes-client etcd docker-compose
{ has buildah && has debootstrap && has ip; } || from_apt buildah debootstrap iproute2

# It stands in for the Dockerfile's base image.
if [ ! -x "$tools/base-system/usr/bin/python3" ]; then
    as_root debootstrap --variant=minbase --include=python3,python3-venv bookworm "$tools/base-system" >/dev/null
fi
