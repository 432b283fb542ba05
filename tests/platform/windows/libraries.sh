# shellcheck shell=bash
# The modules' libraries for Windows: conda-forge's DLLs, which MSVC built, and the rest through RESMGR_FETCH_MISSING.
# shellcheck source=tests/platform/cross.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cross.sh"
# shellcheck source=tests/sources.sh
source "$root/tests/sources.sh"

packaged=$conda/windows/Library
export WINEPATH="Z:$packaged/bin;Z:/usr/x86_64-w64-mingw32/lib" # the second for the tests' pthreads

# configure_windows NAME TOOLCHAIN_FILE [CMAKE_ARGUMENT...]: with every module but MP3, whose library neither way gives.
configure_windows() {
    CONDA_OVERRIDE_WIN=10 need_conda windows --platform win-64 bzip2 expat libcurl libdeflate libjpeg-turbo \
        liblzma-devel libwebp-base lz4-c openssl python zlib zstd
    configure "$1" -DCMAKE_TOOLCHAIN_FILE="$2" -DCMAKE_FIND_ROOT_PATH="$packaged" -DCMAKE_PREFIX_PATH="$packaged" \
        -DRESMGR_FETCH_MISSING=ON -DRESMGR_FETCH_FROM="$sources" -DRESMGR_MODULES_DEFAULT=ON -DRESMGR_MP3=OFF \
        -DRESMGR_EXAMPLES=OFF -DCMAKE_BUILD_TYPE=Release -DCMAKE_CROSSCOMPILING_EMULATOR=wine "${@:3}" \
        2> >(grep -Ev ' OFF |left out' >&2)
}
