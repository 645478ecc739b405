#!/usr/bin/env bash
# Installs etcd, which the tests of serve/cluster/etcd start, if it is missing:
# conda-forge's build into the user's cache, where the tests look, if micromamba
# or conda is at hand, else the system's package.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

[[ $(uname -s) =~ Linux|Darwin ]] || exit 0 # The tests need Unix signals.
prefix=$cache/atoll/etcd

if ! have etcd && [[ ! -x $prefix/bin/etcd ]]; then
	echo "== install etcd"
	rm -rf "$prefix"
	from_conda "$prefix" etcd || install_packages etcd-server etcd etcd etcd
fi
