# shellcheck shell=bash
# What the scripts share: installing packages, and configuring and building in a folder of their own.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
trees=${RESMGR_BUILD_ROOT:-$root/build/run} # one build tree for each configuration
conda=$trees/conda                          # one folder for each set of conda-forge's packages
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

say() { printf '%s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }
die() {
    say "error: $*"
    exit 1
}

# Prints the packages, one a line, with each @GROUP of packages.txt spelt out.
expand_packages() {
    local word
    for word in "$@"; do
        if [[ $word == @* ]]; then
            grep "^${word#@}:" "$root/tests/packages.txt" | cut -d: -f2 || die "packages.txt has no group $word"
        else
            echo "$word"
        fi
    done | tr ' ' '\n' | awk 'NF && !seen[$0]++'
}

is_installed() {
    local choices
    IFS='|' read -ra choices <<<"$1"
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "${choices[@]}" 2>/dev/null) =~ (^| )installed ]]
}

# need_packages PACKAGE|@GROUP...: names those that are missing and installs them, asking first on a terminal. If that
# is declined or impossible the script goes on, since they may be there by other means, and most are optional.
need_packages() {
    local wanted package missing=() answer as_root=()
    wanted=$(expand_packages "$@")
    if ! have dpkg-query || ! have apt-get; then
        say "This needs your system's equivalents of these Debian packages: ${wanted//$'\n'/ }"
        return
    fi
    for package in $wanted; do
        is_installed "$package" || missing+=("${package%%|*}")
    done
    ((${#missing[@]} > 0)) || return 0

    say "About to install these packages with apt-get: ${missing[*]}"
    if [[ -t 0 && -z ${CI:-} ]]; then
        read -rp "Go ahead? [Y/n] " answer || answer=n
        [[ $answer == [Yy]* || -z $answer ]] || return 0
    fi
    ((EUID == 0)) || as_root=(sudo)
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600)
    # One unreachable source fails the update, though the others may have all that is needed.
    "${apt[@]}" -qq update >&2 || true
    if ! "${apt[@]}" install -y --no-install-recommends --no-remove "${missing[@]}" |
        { grep --line-buffered -E '^(Need to get|After this|Fetched)' || true; } >&2; then
        [[ -z ${CI:-} ]] || die "could not install ${missing[*]}"
        say "That failed. Going on without them; to install them, run as root: apt-get install ${missing[*]}"
    fi
}

# Runs a command, and shows its output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || {
        say "$output"
        die "this failed: $*"
    }
}

# need_conda NAME [MICROMAMBA_OPTION...] PACKAGE...: installs what Debian lacks from conda-forge into $conda/NAME, once.
need_conda() {
    local prefix=$conda/$1
    shift
    [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]] || return 0
    have micromamba || die "this needs micromamba on the PATH, to install these from conda-forge: $*"
    say "Installing from conda-forge into $prefix: $*"
    quietly micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
    echo "$*" >"$prefix/.packages"
}

# configure NAME [CMAKE_ARGUMENT...]: configures the project in $trees/NAME. Where CI is set, warnings are errors.
configure() {
    local tree=$trees/$1 first_time=()
    shift
    if [[ ! -f $tree/CMakeCache.txt ]]; then
        if have ninja; then first_time+=(-G Ninja); fi
        if have mold && [[ "$*" != *TOOLCHAIN* ]]; then first_time+=(-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold); fi
        if have ccache; then first_time+=(-DCMAKE_C_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
    fi
    have cmake || die "this needs CMake"
    mkdir -p "$tree"
    say "Configuring in $tree"
    cmake -S "$root" -B "$tree" --no-warn-unused-cli ${first_time[@]+"${first_time[@]}"} ${CI:+-DRESMGR_WERROR=ON} "$@" \
        >"$tree/configure.log" || die "configuring failed; see $tree/configure.log"
    grep -E ' OFF .*\(no |left out' "$tree/configure.log" >&2 || true
}

# configure for clang's sanitizers: assertions on, and just enough optimisation and debug information.
configure_sanitized() {
    CC=clang CXX=clang++ configure "$@" -DRESMGR_SHARED=OFF -DCMAKE_BUILD_TYPE=Debug \
        -DCMAKE_{C,CXX}_FLAGS_DEBUG="-O1 -gline-tables-only"
}

# Passes on Ninja's or Make's warnings and errors, and of their progress only each tenth.
thin_out_progress() {
    local line tenth shown=0
    while IFS= read -r line; do
        if [[ $line =~ ^\[\ *([0-9]+)(%|/([0-9]+))\]\  ]]; then
            tenth=$((BASH_REMATCH[1] * 10 / ${BASH_REMATCH[3]:-100}))
            if ((tenth > shown)); then say "Building: ${tenth}0%"; fi
            shown=$((tenth > shown ? tenth : shown))
        elif [[ $line != "ninja: no work"* ]]; then
            say "$line"
        fi
    done
}

# build NAME [TARGET...]: builds the targets, or everything.
build() {
    local command=(cmake --build "$trees/$1" --parallel "$jobs")
    shift
    (($# == 0)) || command+=(--target "$@")
    if [[ -t 2 ]]; then
        "${command[@]}" >&2
    else
        "${command[@]}" | thin_out_progress
    fi
}

# run_tests NAME [CTEST_ARGUMENT...]: runs CTest there, and lists the cases that cmocka skipped, which CTest hides.
run_tests() {
    local tree=$trees/$1 skipped
    shift
    # The sanitizers of gcc 12 and clang 14 crash at random where the kernel randomises 32 bits of each address.
    local launcher=(env)
    if setarch -R true 2>/dev/null; then launcher=(setarch -R); fi
    # More tests than cores, since many of them wait for a watcher or a server.
    "${launcher[@]}" ctest --test-dir "$tree" --parallel $((jobs + jobs / 2)) --output-on-failure --no-tests=error "$@"
    skipped=$(awk '/^\[ RUN +\]/ { name = $4 }
        sub(/^Skipped because /, "") { print "    " name ": " $0 }' "$tree/Testing/Temporary/LastTest.log" | sort -u)
    [[ -z $skipped ]] || printf '\nSkipped:\n%s\n' "$skipped"
}

# Sets $scratch to a new folder outside the checkout, which goes when the script ends.
make_scratch() {
    scratch=$(mktemp -d "${TMPDIR:-/tmp}/resmgr-XXXXXX")
    trap 'rm -rf "$scratch"' EXIT
}
