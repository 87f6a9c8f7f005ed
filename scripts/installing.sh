# shellcheck shell=sh
# What the install scripts share. Programs from conda-forge go into .tools/, which git ignores.
tools="$(cd "$(dirname "$0")/.." && pwd)/.tools"

has() { command -v "$1" >/dev/null; }
as_root() { if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi; }
apt_get() { as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@"; }
from_apt() { apt_get update && apt_get install --yes --no-install-recommends "$@" >/dev/null; }

# Takes a folder's name and its packages.
from_conda_forge() {
    prefix="$tools/$1"
    shift
    [ -e "$prefix/installed" ] && return
    conda="$(command -v micromamba || command -v mamba || command -v conda)" ||
        { echo "This needs micromamba, mamba or conda, to install $*." >&2; return 1; }
    rm -rf "$prefix"
    "$conda" create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" && touch "$prefix/installed"
}
