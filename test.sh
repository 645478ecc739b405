#!/usr/bin/env bash
# Runs all tests, and installs what they need.
#
#   ./test.sh [PASS...]     passes: plain race v3 arm64 (default: all)
#
# PACKAGES="./linalg ./ecs" narrows every pass to those packages.
set -euo pipefail
cd "$(dirname "$0")"

source tools/environment.sh
go_test() { go test -vet=off "$@"; }

read -ra all <<<"${PACKAGES:-./...}"
# Each later pass compiles all that its packages import again, and that is most
# of its time. So it takes only those in which it can find something new.
#
# These start goroutines of their own, or have systems that share memory.
concurrent=(. ./{actors,diagnostics,layout,timing,ecs,gpu,wasmpool,circuit,circuit/pipeline} ./serve/{cluster,inspector,replica}
	./kit/{assets,audio,physics,spatial})
# These have floats that must be the same on every CPU. arm64 fuses all that
# amd64 v3 does and has none of our assembly, so v3 takes only the base.
base_floats=(./{linalg,random}/...)
floats=("${base_floats[@]}" ./{layout,timing} ./kit/{ai,spatial,physics} ./kit/physics/{cloth,fluid,particles}
	./examples/{boids,circles,life,nbody,nbody/wasm})
[[ -z ${PACKAGES:-} ]] || concurrent=("${all[@]}") base_floats=("${all[@]}") floats=("${all[@]}")

source tools/packages.sh

# skip is for tests that this machine cannot run. CI must run them all.
skip() {
	echo "skipped: $1"
	[[ ${CI:-} != true ]]
}

# Allocation counts hold only here, as the race detector allocates.
pass_plain() {
	go_test "${all[@]}"
	[[ -n ${PACKAGES:-} ]] || go test -C benchmarks -vet=off ./...
}

pass_race() {
	if [[ $(go env GOOS) == linux ]] && ! have "$(go env CC)"; then
		install_packages "gcc libc6-dev" gcc gcc "gcc musl-dev"
	fi
	# By default the detector keeps each process for a second after its end.
	CGO_ENABLED=1 GORACE=atexit_sleep_ms=0 go_test -short -race "${concurrent[@]}"
}

# At v3 the compiler may fuse a multiplication and an addition. The tag puts the
# portable twins of the assembly under that test too.
pass_v3() {
	if [[ $(go env GOARCH) == amd64 ]] && grep -qsw avx2 /proc/cpuinfo; then
		GOAMD64=v3 go_test -short -tags purego "${base_floats[@]}"
	else
		skip "v3 needs Linux on an amd64 CPU with AVX2"
	fi
}

pass_arm64() {
	if [[ $(go env GOARCH) == arm64 ]]; then
		go_test "${floats[@]}"
	elif [[ $(go env GOOS) == linux ]]; then
		have qemu-aarch64 || install_packages qemu-user qemu-user qemu-user qemu-aarch64
		GOARCH=arm64 go_test -short -exec qemu-aarch64 "${floats[@]}"
	else
		skip "arm64 needs an arm64 CPU, or Linux for qemu-user"
	fi
}

[[ $# -gt 0 ]] || set -- plain race v3 arm64
for pass; do
	have "pass_$pass" || { echo "test.sh: no pass \"$pass\"; the passes are plain, race, v3 and arm64" >&2; exit 2; }
done
# Installing mostly waits, so the module is compiled meanwhile. The test of the API
# would otherwise compile all of it at the same time as go test does.
if [[ -z ${PACKAGES:-} && $* == *plain* ]]; then go build ./...; fi &
compiling=$!
needs() { [[ -z ${PACKAGES:-} || $PACKAGES =~ $1 ]]; }
if needs 'gpu|kit|examples|cmd|soak'; then tools/install-wgpu.sh || skip "the GPU's tests, as wgpu-native could not be installed"; fi
if needs 'serve|examples'; then tools/install-chromium.sh; fi
if needs 'serve|cli'; then tools/install-etcd.sh; fi
wait $compiling
for pass; do
	echo "== test $pass (at ${SECONDS}s)"
	"pass_$pass"
done
