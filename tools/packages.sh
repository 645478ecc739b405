# shellcheck shell=bash
# Sourced by the scripts that install what they need.

have() { command -v "$1" >/dev/null; }

# cache is the folder that Go's os.UserCacheDir returns.
case $(uname -s) in
Linux) cache=${XDG_CACHE_HOME:-$HOME/.cache} ;;
Darwin) cache=$HOME/Library/Caches ;;
*) cache=$(cygpath "$LOCALAPPDATA") ;;
esac

# from_conda installs conda-forge's packages in a folder. It fails unless
# micromamba or conda is at hand.
from_conda() {
	local conda
	conda=$(command -v micromamba || command -v conda) &&
		"$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}"
}

# install_packages takes the package names for apt, dnf, pacman and apk.
install_packages() {
	local root=()
	[[ $EUID == 0 ]] || root=(sudo)
	# shellcheck disable=SC2086 # Each argument is a list of names.
	if have apt-get; then
		"${root[@]}" apt-get update -qq
		"${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $1
	elif have dnf; then
		"${root[@]}" dnf install -y $2
	elif have pacman; then
		"${root[@]}" pacman -S --needed --noconfirm $3
	elif have apk; then
		"${root[@]}" apk add $4
	else
		echo "${0##*/}: found no package manager; install what Debian calls: $1" >&2
		exit 1
	fi
}
