#!/bin/sh
# Installs what a build needs, and the packages named as arguments, on Debian or Ubuntu. GCC 16, CMake 4.4 and CUDA are
# left to the user; the distribution's g++ is for nvcc.
set -eu

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian or Ubuntu: see docs/building.md for the packages that the build needs." >&2
  exit 0
fi

missing=
for package in g++ ninja-build libeigen3-dev libsuitesparse-dev libopenblas-dev libtbb-dev zlib1g-dev \
  libcxxopts-dev libpng-dev "$@"; do
  dpkg-query -W -f '${Status}\n' "$package" 2>/dev/null | grep -q 'ok installed' || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing$missing"
[ "$(id -u)" -eq 0 ] && sudo= || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
