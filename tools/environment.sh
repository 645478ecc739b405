# shellcheck shell=bash
# The build settings of test.sh, tools/lint and .ci/run. They share them because
# a build with others compiles the standard library and all dependencies again.
export CGO_ENABLED=0

# On a fresh machine most of their time goes to the compiler. It takes a sixth
# less with no debugging information, which stack traces do not need, and with
# fewer collections.
export GOGC=400
[[ $(go env GOFLAGS) == *-dwarf=false* ]] || export GOFLAGS="$(go env GOFLAGS) -gcflags=all=-dwarf=false"
