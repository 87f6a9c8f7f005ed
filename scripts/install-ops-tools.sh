#!/bin/sh
# Installs what tests/ops needs into .tools/. With `all`, also what its slow tests need.
set -eu
tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"

# Takes a folder's name and its packages.
from_conda_forge() {
    prefix="$tools/$1"
    shift
    [ -e "$prefix/installed" ] && return
    conda="$(command -v micromamba || command -v mamba || command -v conda)" ||
        { echo "This needs micromamba, mamba or conda, to install $*." >&2; exit 1; }
    rm -rf "$prefix"
    "$conda" create --yes --quiet --prefix "$prefix" --channel conda-forge "$@"
    touch "$prefix/installed"
}

as_root() { if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi; }
apt_get() { as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"; }

from_conda_forge ops kubernetes-helm valkey-server

# conda-forge's Prometheus lacks promtool. Debian's is only unpacked, since installing it would start a service.
if [ ! -x "$tools/ops-prometheus/bin/promtool" ] && ! command -v promtool >/dev/null; then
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
if ! command -v buildah >/dev/null || ! command -v debootstrap >/dev/null || ! command -v ip >/dev/null; then
    apt_get update
    apt_get install --yes --no-install-recommends buildah debootstrap iproute2
fi

# It stands in for the Dockerfile's base image.
if [ ! -x "$tools/base-system/usr/bin/python3" ]; then
    as_root debootstrap --variant=minbase --include=python3,python3-venv bookworm "$tools/base-system" >/dev/null
fi
