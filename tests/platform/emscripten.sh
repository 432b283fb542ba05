# shellcheck shell=bash
# Sets Emscripten up for a script, and names its toolchain file in $emscripten_toolchain. Source it after common.sh.

need_packages @cross @wasm
have emcc || die "there is no emcc"
# Debian's Emscripten needs Debian's Python and Node modules, whichever others come first.
export NODE_PATH=${NODE_PATH:+$NODE_PATH:}/usr/share/nodejs
[[ $(command -v emcc) != /usr/bin/emcc ]] || export EMSDK_PYTHON=/usr/bin/python3
# shellcheck disable=SC2034
emscripten_toolchain=$(em-config EMSCRIPTEN_ROOT)/cmake/Modules/Platform/Emscripten.cmake

# emcc_launcher: prints the path of a compiler launcher that skips emcc, which takes twice as long to start as
# a file takes to compile. It runs the command that emcc would.
emcc_launcher() {
    local launcher=${trees:?}/emcc-launcher clang
    clang=$(emcc -v -c -x c /dev/null -o /dev/null 2>&1 | awk -F'"' '/-cc1/ { print $2 }')
    mkdir -p "$trees"
    printf '#!/bin/sh\nshift\nexec "%s" %s "$@"\n' "$clang" "$(emcc --cflags)" >"$launcher"
    chmod +x "$launcher"
    echo "$launcher"
}
