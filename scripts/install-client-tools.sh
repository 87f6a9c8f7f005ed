#!/bin/sh
# Installs, on Debian, whatever the tests of the clients and the live game need and the machine lacks.
set -eu
. "$(dirname "$0")/installing.sh"

missing=""
for package in g++ cmake make libcurl4-openssl-dev zlib1g-dev locales openttd openttd-opengfx; do
    dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null | grep -qx installed ||
        missing="$missing $package"
done
# shellcheck disable=SC2086 # one word a package
[ -z "$missing" ] || from_apt $missing

has dotnet || from_conda_forge dotnet "dotnet-sdk=8" # Debian has no .NET
