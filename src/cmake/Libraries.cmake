# The third-party libraries of the optional modules, and how to find each. The installed package uses this file too.

# One row of the table: a header to look for, the Debian package, and the names that the library's file may have.
macro(resmgr_library name header package)
    set(resmgr_${name}_header ${header})
    set(resmgr_${name}_package ${package})
    set(resmgr_${name}_files ${ARGN})
endmacro()

resmgr_library(bz2         bzlib.h              libbz2-dev            bz2 bzip2 libbz2)
resmgr_library(curl        curl/curl.h          libcurl4-openssl-dev  curl libcurl libcurl_imp)
resmgr_library(deflate     libdeflate.h         libdeflate-dev        deflate libdeflate deflatestatic)
resmgr_library(expat       expat.h              libexpat1-dev         expat libexpat)
resmgr_library(flac        FLAC/format.h        libflac-dev           FLAC libFLAC)
resmgr_library(gif         gif_lib.h            libgif-dev            gif libgif)
resmgr_library(lua         lua.h                liblua5.4-dev         lua5.4 lua54 lua-5.4 lua)
resmgr_library(lz4         lz4.h                liblz4-dev            lz4 liblz4)
resmgr_library(lzma        lzma.h               liblzma-dev           lzma liblzma)
resmgr_library(mbedcrypto  mbedtls/sha256.h     libmbedtls-dev        mbedcrypto)
resmgr_library(mpg123      mpg123.h             libmpg123-dev         mpg123 libmpg123)
resmgr_library(ogg         ogg/ogg.h            libogg-dev            ogg libogg)
resmgr_library(opus        opus_multistream.h   libopus-dev           opus libopus)
resmgr_library(turbojpeg   turbojpeg.h          libturbojpeg0-dev     turbojpeg turbojpeg-static)
resmgr_library(utf8proc    utf8proc.h           libutf8proc-dev       libutf8proc.a utf8proc_static)
resmgr_library(vorbis      vorbis/codec.h       libvorbis-dev         vorbis libvorbis)
resmgr_library(webp        webp/decode.h        libwebp-dev           webp libwebp)
resmgr_library(z           zlib.h               zlib1g-dev            z zlib zlibstatic)
resmgr_library(zstd        zstd.h               libzstd-dev           zstd zstd_static libzstd)

# Makes the target resmgr::<name>, if the library and its header are found. The cache entries
# RESMGR_<NAME>_INCLUDE_DIR and RESMGR_<NAME>_LIBRARY point at another copy.
function(resmgr_find_library name)
    if(TARGET resmgr::${name})
        return()
    elseif(NOT resmgr_${name}_header)
        message(FATAL_ERROR "libresmgr knows no library called ${name}")
    endif()
    string(TOUPPER ${name} upper)
    # The headers of Lua and Opus are in a folder with the name of the library.
    find_path(RESMGR_${upper}_INCLUDE_DIR ${resmgr_${name}_header} PATH_SUFFIXES ${resmgr_${name}_files})
    find_library(RESMGR_${upper}_LIBRARY NAMES ${resmgr_${name}_files})
    mark_as_advanced(RESMGR_${upper}_INCLUDE_DIR RESMGR_${upper}_LIBRARY)
    if(RESMGR_${upper}_INCLUDE_DIR AND RESMGR_${upper}_LIBRARY)
        add_library(resmgr::${name} UNKNOWN IMPORTED)
        set_target_properties(resmgr::${name} PROPERTIES
            IMPORTED_LOCATION "${RESMGR_${upper}_LIBRARY}"
            INTERFACE_INCLUDE_DIRECTORIES "${RESMGR_${upper}_INCLUDE_DIR}")
    endif()
endfunction()
