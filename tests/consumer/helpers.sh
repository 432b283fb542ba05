# shellcheck shell=bash
# What the checks `consumer`, `libraries` and `packages` share. These run in the scratch folder.
# shellcheck source=tests/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

# expect WHAT ACTUAL EXPECTED
expect() {
    [[ $2 == "$3" ]] || die "$1: expected \"$3\", but got \"$2\""
}

# says FILE PATTERN: whatever CMake's line breaks.
says() {
    tr -s ' \n' ' ' <"$1" | grep -Eq -- "$2" || die "$1 doesn't say \"$2\": $(cat "$1")"
}

# run_checks FUNCTION...: those that match the regular expression in $only, if that is set.
run_checks() {
    local check
    for check in "$@"; do
        [[ $check =~ ${only:-} ]] || continue
        say "${0##*/}: ${check//_/ }"
        "$check"
    done
}

# commit_all FOLDER: makes it a git repository if it is none, and commits what is in it.
commit_all() {
    git -C "$1" init -q -b main 2>/dev/null
    git -C "$1" add -A
    git -C "$1" -c user.name=consumer -c user.email=consumer@example.invalid -c commit.gpgsign=false commit -qm snapshot
}

# Makes libresmgr, a git repository of the files as they are now, committed or not.
snapshot_checkout() {
    mkdir libresmgr
    cp -R "$root"/{CMakeLists.txt,LICENSE,include,src,examples,tests} libresmgr
    commit_all libresmgr
}

global_symbols() {
    nm --extern-only --defined-only --format=posix "$@" | awk 'NF > 1 { print $1 }' | sort -u
}

declared_functions() {
    sed -nE 's/^RM_API [A-Za-z0-9_ ]*[ *](rm_[a-z0-9_]+)\(.*/\1/p' "$root"/include/resmgr/*.h | sort
}

the_archive_has_only_prefixed_symbols_and_all_that_is_declared() {
    expect "symbols without rm_ or rmi_" "$(global_symbols "$1" | grep -Ev '^rmi?_' || true)" ""
    diff <(declared_functions) <(global_symbols "$1" | grep '^rm_') ||
        die "the headers (<) and $1 (>) disagree about the public functions"
}

# The shared libraries that a program asks for, on one line.
needed_by() {
    objdump -p "$1" | awk '$1 == "NEEDED" { print $2 }' | xargs
}

# Copies the hosts here, with the README's first program and the files that they load.
copy_hosts() {
    cp -R "$root/tests/consumer" "$root/examples/assets" .
    # shellcheck disable=SC2016 # Markdown's backticks
    awk '/^```c$/ { inside = 1; next } inside && /^```/ { exit } inside' "$root/README.md" >consumer/first.c
    mkdir examples
    ln -s ../assets examples/assets
}

runs_the_first_program() {
    expect "what $1 prints" "$(env -u LD_LIBRARY_PATH "$1")" "ui/logo.png is 192 x 192"
}

# make_game_data TOOL: a file of each format, in a zip for each method, and in a pack.
make_game_data() {
    mkdir data
    cp assets/ui/logo.png "$root"/tests/suite/types/image/samples/{baseline.jpg,lossless.webp,interlaced.gif} data
    quietly oggenc -o data/coin.ogg assets/sounds/coin.wav
    quietly opusenc assets/sounds/coin.wav data/coin.opus
    quietly flac -o data/coin.flac assets/sounds/coin.wav
    python3 -c 'import os, zipfile
for method in "DEFLATED", "BZIP2", "LZMA":
    with zipfile.ZipFile(f"data-{method}.zip", "w", getattr(zipfile, f"ZIP_{method}")) as archive:
        for name in os.listdir("data"):
            archive.write(f"data/{name}", name)'
    quietly "$1" pack data --output data.rmpak
}

plays_the_game() {
    local data images=(baseline.jpg lossless.webp interlaced.gif) sounds=(coin.{ogg,opus,flac})
    for data in data-{DEFLATED,BZIP2,LZMA}.zip data.rmpak; do
        expect "what $1 loads from $data" \
            "$(env -u LD_LIBRARY_PATH "$1" "$data" logo.png "${images[@]}" "${sounds[@]}" | xargs)" \
            "logo.png 192 x 192 ${images[*]/%/ 24 x 17} ${sounds[*]/%/ 254 ms}"
    done
}

# configure_game NAME CMAKE_ARGUMENT...: configures consumer/game in the folder NAME, with its output in NAME.log.
configure_game() {
    cmake -S consumer/game -B "$1" -G Ninja --no-warn-unused-cli "${@:2}" >"$1.log" 2>&1
}

build_game() {
    configure_game "$@" || die "configuring failed: $(cat "$1.log")"
    quietly cmake --build "$1" --parallel "$jobs"
}

# by_pkg_config PREFIX_OF_LIBRARIES "PKG_CONFIG_OPTION" CC_ARGUMENT...
by_pkg_config() {
    local flags
    flags=$(PKG_CONFIG_PATH=$1/pkgconfig pkg-config ${2:+"$2"} --cflags --libs resmgr)
    # shellcheck disable=SC2086 # as a user writes it
    quietly cc "${@:3}" $flags
}
