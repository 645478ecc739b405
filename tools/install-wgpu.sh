#!/usr/bin/env bash
# Installs what package gpu and its tests need, where it is missing: wgpu-native
# and its headers into the user's cache, where the package looks, and on Linux
# the Vulkan loader, lavapipe if there is no GPU, a C compiler and Xvfb.
#
# The library is conda-forge's build if micromamba or conda is at hand, else the
# makers' release. ATOLL_WGPU_RELEASE is the URL of a folder with a copy of that
# release. With ATOLL_WGPU_LIBRARY set, no library is installed.
set -euo pipefail
cd "$(dirname "$0")/.."
source tools/packages.sh

version=27.0.4.0
# The commit of webgpu.h that this version is built with.
headers=0.0.0.2024.11.12.bac5208
release=${ATOLL_WGPU_RELEASE:-https://github.com/gfx-rs/wgpu-native/releases/download/v$version}

case $(uname -s) in
Linux) system=linux library=libwgpu_native.so ;;
Darwin) system=macos library=libwgpu_native.dylib ;;
*) system=windows library=wgpu_native.dll ;;
esac
prefix=$cache/atoll/wgpu

found() { [[ -n $(find "$@" 2>/dev/null) ]]; }

from_release() {
	local machine archive
	machine=$(uname -m)
	archive=wgpu-$system-${machine/arm64/aarch64}
	[[ $system != windows ]] || archive+=-msvc
	have curl && have unzip || install_packages "curl ca-certificates unzip" "curl unzip" "curl unzip" "curl unzip"
	mkdir -p "$prefix"
	curl --fail --silent --show-error --location --retry 3 --output "$prefix/release.zip" "$release/$archive-release.zip"
	unzip -qo "$prefix/release.zip" "lib/$library" 'include/*' -d "$prefix"
	rm "$prefix/release.zip"
}

if [[ -z ${ATOLL_WGPU_LIBRARY:-} ]] && ! { found "$prefix" -name "$library" && found "$prefix" -name webgpu.h; }; then
	echo "== install wgpu-native $version in $prefix"
	rm -rf "$prefix"
	from_conda "$prefix" "wgpu-native=$version" "webgpu-headers=$headers" || from_release
fi

if [[ $system == linux ]]; then
	if ! found /usr/lib /usr/lib64 /usr/local/lib -maxdepth 2 -name libvulkan.so.1; then
		install_packages libvulkan1 vulkan-loader vulkan-icd-loader vulkan-loader
	fi
	drivers=(/usr/share/vulkan/icd.d /etc/vulkan/icd.d)
	wanted='lvp_icd*.json'
	if found /dev /dev/dri -maxdepth 1 '(' -name 'renderD*' -o -name 'nvidia[0-9]*' ')'; then
		wanted='*.json'
	fi
	found "${drivers[@]}" -name "$wanted" ||
		install_packages mesa-vulkan-drivers mesa-vulkan-drivers vulkan-swrast mesa-vulkan-swrast
	# The binding's structs are tested against the headers.
	have cc || install_packages "gcc libc6-dev" gcc gcc "gcc musl-dev"
	# Surfaces are tested in a window.
	have Xvfb || install_packages "xvfb libx11-xcb1" "xorg-x11-server-Xvfb libX11-xcb" "xorg-server-xvfb libx11" "xvfb libx11"
fi
