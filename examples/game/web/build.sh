# shellcheck shell=bash
# Builds the game for the browser, into the folder $site. Source it after tests/common.sh.
# shellcheck source=tests/platform/emscripten.sh
source "${root:?}/tests/platform/emscripten.sh"
# shellcheck source=tests/sources.sh
source "$root/tests/sources.sh"

need_sources deflate z expat stb xxhash
take_sources debian:bookworm "sdl2 2.26.5 - -" # as old as Debian 12's Emscripten

site=${trees:?}/game-web/site
say "Configuring in ${site%/*}"
quietly cmake -S "$root/examples/game/web" -B "${site%/*}" -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG" \
    -DCMAKE_TOOLCHAIN_FILE="$emscripten_toolchain" -DCMAKE_C_COMPILER_LAUNCHER="$(emcc_launcher)" \
    -DRESMGR_FETCH_FROM="$sources" -DFETCHCONTENT_SOURCE_DIR_SDL="$sources/sdl2-2.26.5"
build game-web
