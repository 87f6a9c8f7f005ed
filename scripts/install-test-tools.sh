#!/bin/sh
# Gets redis-server and Chromium where they are missing.
set -eu
. "$(dirname "$0")/installing.sh"

# Takes the package's name for apt, and for the others.
from_system() {
    if has apt-get; then from_apt "$1"
    elif has dnf; then as_root dnf install -q -y "$2"
    elif has pacman; then as_root pacman -S --needed --noconfirm "$2"
    elif has brew; then brew install "$2"
    else return 1
    fi
}

has_redis_7() { has redis-server && ! redis-server --version | grep -q ' v=[1-6]\.'; }
has_chromium() { [ -n "${CHROMIUM:-}" ] || has chromium || has chromium-browser || has google-chrome; }
missing() { echo "The tests need $1, and it could not be installed. Install it and run them again." >&2; exit 1; }

has_redis_7 || { from_system redis-server redis && has_redis_7; } || from_conda_forge redis redis-server ||
    missing "redis-server 7 or later"
has_chromium || from_system chromium chromium || missing "Chromium (or its path in CHROMIUM)"
