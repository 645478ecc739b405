#!/usr/bin/env bash
# Installs etcd, which the tests of serve/cluster/etcd start, if it is missing:
# conda-forge's build into the user's cache, where the tests look, if micromamba
# or conda is at hand, else the system's package.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

# The cache is the folder that Go's os.UserCacheDir returns.
case $(uname -s) in
Linux) cache=${XDG_CACHE_HOME:-$HOME/.cache} ;;
Darwin) cache=$HOME/Library/Caches ;;
*) exit 0 ;; # The tests need Unix signals.
esac
prefix=$cache/atoll/etcd

from_conda() {
	local conda
	conda=$(command -v micromamba || command -v conda) &&
		"$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge etcd
}

if ! have etcd && [[ ! -x $prefix/bin/etcd ]]; then
	echo "== install etcd"
	rm -rf "$prefix"
	from_conda || install_packages etcd-server etcd etcd etcd
fi
