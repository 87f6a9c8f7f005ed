#!/usr/bin/env bash
# Gets redis-server and Chromium where they are missing. The Makefile puts .tools/*/bin on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

has() { command -v "$1" >/dev/null; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Takes the package's name for apt, and for dnf and pacman.
from_system() {
    if has apt-get; then
        as_root apt-get update -qq && as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends "$1" >/dev/null
    elif has dnf; then as_root dnf install -q -y "$2"
    elif has pacman; then as_root pacman -S --needed --noconfirm "$2"
    elif has brew; then brew install "$2"
    else return 1
    fi
}

redis_from_conda_forge() {
    for conda in micromamba mamba conda; do
        has "$conda" && "$conda" create -q -y -p "$PWD/.tools/redis" -c conda-forge redis-server && return
    done
    return 1
}

missing() { echo "The tests need $1, and it could not be installed. Install it and run them again." >&2; exit 1; }

has redis-server || from_system redis-server redis || redis_from_conda_forge || missing "redis-server 7 or later"
has chromium || has chromium-browser || has google-chrome || [ -n "${CHROMIUM:-}" ] \
    || from_system chromium chromium || missing "Chromium (or set CHROMIUM to its path)"
