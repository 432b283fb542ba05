# shellcheck shell=bash
# What the checks of other platforms share.
# shellcheck source=tests/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

# configure_cross NAME TOOLCHAIN_FILE [CMAKE_ARGUMENT...]
configure_cross() {
    # The two header-only libraries serve any target, but the rest of /usr/include must stay out of its way.
    local headers=$trees/portable-headers
    mkdir -p "$headers"
    ln -sf /usr/include/xxhash.h /usr/include/stb/stb_{dxt,image,image_write}.h "$headers"
    configure "$1" -DCMAKE_TOOLCHAIN_FILE="$2" -DRESMGR_{XXHASH,STB}_DIR="$headers" -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_C_FLAGS_RELEASE=-O1 -DRESMGR_EXAMPLES=OFF -DRESMGR_FAST_PNG=OFF "${@:3}" \
        2> >(grep -Ev ' OFF |left out' >&2)
}

# check_tool COMMAND...: the tool takes a UTF-8 path on its command line, and prints names as UTF-8.
check_tool() {
    local output status=0
    mkdir -p "größe 🎮"
    cp "$root/examples/assets/sprites/coin.png" "größe 🎮/münze.png"
    quietly "$@" check --trusted "größe 🎮"
    head -c 40 "größe 🎮/münze.png" >"größe 🎮/壊れた.png"
    output=$("$@" check --trusted "größe 🎮" 2>&1) || status=$?
    [[ $status == 1 && $output == *壊れた.png* ]] || die "the tool's check ended with $status, and said: $output"
    echo "The tool checked a folder."
}
