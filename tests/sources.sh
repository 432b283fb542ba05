# shellcheck shell=bash
# Fills a folder for RESMGR_FETCH_FROM from Debian's source packages, for builds with no other site in reach.
# Source it after common.sh.

sources=${trees:?}/sources

debian_source_of() {
    case $1 in
    bz2) echo bzip2 ;;
    deflate | ogg | sdl2 | stb | vorbis | webp | zstd) echo "lib$1" ;;
    gif) echo giflib ;;
    lzma) echo xz-utils ;;
    mbedcrypto) echo mbedtls ;;
    turbojpeg) echo libjpeg-turbo ;;
    z) echo zlib ;;
    *) echo "$1" ;;
    esac
}

# Prints "NAME VERSION URL HASH" for each pin.
pins() {
    sed -n '/^resmgr_pin(/{/)$/!N;s/^resmgr_pin(//;s/[)\n]/ /g;p}' "${root:?}/src/cmake/Pins.cmake"
}

# apt works on lists of its own, in the current folder, so this needs no root and changes nothing in the system.
apt_for_sources() {
    "$1" -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=- -o Dir::Cache="$PWD" \
        -o Dir::State::Lists="$PWD/lists" -o Dir::State::Status=/dev/null -o APT::Sandbox::User="$(id -un)" "${@:2}"
}

# take_source NAME VERSION URL HASH: keeps Debian's archive if it is the pinned one, byte for byte, so that the build
# checks its hash. One that Debian has repacked is unpacked; so is the newest release, if Debian lacks the pinned one.
take_source() {
    local package versions version archive
    package=$(debian_source_of "$1")
    versions=$(apt_for_sources apt-cache showsrc --only-source "$package" | sed -n 's/^Version: //p' | sort -urV)
    for version in $(grep -F "$2" <<<"$versions" || true) $versions; do
        apt_for_sources apt-get source --download-only --only-source --tar-only "$package=$version" >/dev/null 2>&1 || true
        archive=$(find . -maxdepth 1 -name "${package}_*.orig.tar.*" ! -name '*.asc')
        [[ -z $archive ]] || break
    done
    [[ -n $archive ]] || die "Debian's mirror has no sources of $package"
    if [[ $(sha256sum <"$archive") == "$4 "* ]]; then
        mv "$archive" "$sources/$1-$2.tar.${3##*.}"
    else
        [[ $version == *"$2"* || $1 == stb ]] || say "Debian has no $package $2, so its $version stands in."
        mkdir "$1"
        tar -xf "$archive" -C "$1" --strip-components=1
        mv "$1" "$sources/$1-$2"
    fi
}

# take_sources RELEASES "NAME VERSION URL HASH"...: puts those in $sources that aren't there, from those releases of Debian.
take_sources() (
    local missing=() pin name version work release
    for pin in "${@:2}"; do
        read -r name version _ <<<"$pin"
        compgen -G "$sources/$name-$version*" >/dev/null || missing+=("$pin")
    done
    ((${#missing[@]} > 0)) || return 0
    need_packages debian-archive-keyring xz-utils bzip2
    say "Downloading Debian's source packages into $sources: ${missing[*]%% *}"
    mkdir -p "$sources"
    work=$(mktemp -d "$sources/.XXXXXX")
    trap 'rm -rf "$work"' EXIT
    cd "$work" || exit
    mkdir -p lists/partial
    for release in $1; do
        printf 'deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/%s main\n' "${release/:/ }"
    done >sources.list
    quietly apt_for_sources apt-get update
    for pin in "${missing[@]}"; do
        # shellcheck disable=SC2086 # it is four words
        take_source $pin
    done
)

# need_sources [NAME...]: puts those pinned libraries in $sources, or all of them.
# shellcheck disable=SC2120
need_sources() {
    local wanted
    mapfile -t wanted < <(pins | awk -v names=" $* " 'names == "  " || index(names, " " $1 " ")')
    take_sources "debian-security:trixie-security debian:trixie debian:sid" "${wanted[@]}"
}
