#!/bin/sh
# Installs, on Debian, whatever the tests marked `toolchains` need and the machine lacks.
set -eu
tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"

missing=""
for package in g++ cmake make libcurl4-openssl-dev zlib1g-dev locales openttd openttd-opengfx; do
    dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
if [ -n "$missing" ]; then
    [ "$(id -u)" -eq 0 ] && as_root="" || as_root="sudo"
    $as_root apt-get -qq -o DPkg::Lock::Timeout=300 update
    # shellcheck disable=SC2086 # one word a package
    $as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends $missing
fi

# Debian has no .NET.
if ! command -v dotnet >/dev/null && [ ! -x "$tools/dotnet/lib/dotnet/dotnet" ]; then
    micromamba create --yes --quiet --prefix "$tools/dotnet" --channel conda-forge "dotnet-sdk=8"
fi
