#!/bin/sh
# Usage: require.sh PACKAGE...
# Installs those of these Debian or Ubuntu packages whose files are missing, however they would have got here.
set -eu

has_header() {
    echo "#include <$1>" | ${CC:-cc} -E - > /dev/null 2>&1
}

is_present() {
    case $1 in
    gcc) has_header stdio.h ;;
    libz3-dev) has_header z3.h ;;
    libyaml-dev) has_header yaml.h ;;
    libjansson-dev) has_header jansson.h ;;
    libmd-dev) has_header sha2.h ;;
    libutf8proc-dev) has_header utf8proc.h ;;
    libiberty-dev) has_header libiberty/ansidecl.h ;;
    libelf-dev) has_header gelf.h ;;
    libzstd-dev) has_header zstd.h ;;
    liblz4-dev) has_header lz4.h ;;
    check) has_header check.h ;;
    *) command -v "$1" > /dev/null || dpkg-query -W -f '${Status}' "$1" 2> /dev/null | grep -q 'ok installed' ;;
    esac
}

# One run at a time, so that none takes a half-installed package for present.
if command -v flock > /dev/null; then
    exec 9< "$0"
    flock 9 || true
fi

missing=
for package; do
    is_present "$package" || missing="$missing $package"
done
[ -n "$missing" ] || exit 0
case $missing in *gcc*) missing="$missing libc6-dev" ;; esac

as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
if ! command -v apt-get > /dev/null || ! command -v ${as_root:-env} > /dev/null; then
    echo "Please install these packages, given by their Debian names:$missing" >&2
    exit 1
fi

echo "Installing missing packages with ${as_root:+sudo }apt-get:$missing" >&2
apt="$as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300"
# One unreachable source fails the update, though the packages may be in another.
$apt update || true
# shellcheck disable=SC2086
$apt install -y --no-install-recommends $missing > /dev/null 9<&-
