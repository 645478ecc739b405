#!/usr/bin/env bash
# Installs Chromium and a font for the browser tests, unless there is a browser
# on PATH or ATOLL_CHROMIUM names one. Only on Linux: elsewhere, set that variable.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

[[ -z ${ATOLL_CHROMIUM:-} ]] || exit 0
# The names that internal/browsertest looks for.
for program in chromium chromium-browser google-chrome chrome; do
	if have "$program"; then exit 0; fi
done

if [[ $(uname -s) != Linux ]]; then
	echo "${0##*/}: set ATOLL_CHROMIUM to the path of Chromium or Chrome; until then, browser tests are skipped" >&2
	exit 0
fi
echo "== install Chromium"
install_packages "chromium fonts-liberation" "chromium liberation-sans-fonts" "chromium ttf-liberation" "chromium font-liberation"
