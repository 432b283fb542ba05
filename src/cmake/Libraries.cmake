# The third-party libraries of the optional modules, and the names that each goes by. It is installed with the package.

# resmgr_library(NAME HEADER DEBIAN_PACKAGE PKG_CONFIG_NAME ...): one row of the table.
#   FILES     the names that the library's file may have
#   PACKAGES  its names for find_package
#   TARGETS   its targets in those packages, in a build of its sources, in vcpkg and in Conan; the first that exists wins
#   OLDEST    the oldest version that will do, and BELOW, the first that is too new
#   VERSION   headers, and the macros in them that make up the version. Without them, its package or .pc file says
#   STATIC    the definition that its header needs if the library is static
#   USES      the other rows that it calls, and WINDOWS, the system's libraries that it calls there
macro(resmgr_library name header debian pc)
    set(resmgr_${name}_HEADER ${header})
    set(resmgr_${name}_DEBIAN ${debian})
    set(resmgr_${name}_PC ${pc})
    cmake_parse_arguments(resmgr_${name} "" "OLDEST;BELOW;STATIC" "FILES;PACKAGES;TARGETS;VERSION;USES;WINDOWS" ${ARGN})
endmacro()

resmgr_library(bz2 bzlib.h libbz2-dev bzip2
    FILES bz2 bzip2 libbz2 bz2_static bz2d PACKAGES BZip2 TARGETS BZip2::BZip2 bz2 bz2_static)
resmgr_library(curl curl/curl.h libcurl4-openssl-dev libcurl
    FILES curl libcurl libcurl_imp PACKAGES CURL TARGETS CURL::libcurl CURL::libcurl_static libcurl
    OLDEST 7.88 # an older one lets a reset TLS connection raise SIGPIPE
    VERSION curl/curlver.h LIBCURL_VERSION STATIC CURL_STATICLIB WINDOWS ws2_32 crypt32 secur32 bcrypt iphlpapi)
resmgr_library(deflate libdeflate.h libdeflate-dev libdeflate
    FILES deflate libdeflate deflatestatic PACKAGES libdeflate
    TARGETS libdeflate::libdeflate libdeflate::libdeflate_shared libdeflate::libdeflate_static
    OLDEST 1.0 VERSION libdeflate.h LIBDEFLATE_VERSION_STRING)
resmgr_library(expat expat.h libexpat1-dev expat
    FILES expat libexpat libexpatMD libexpatMT PACKAGES expat EXPAT TARGETS EXPAT::EXPAT expat::expat expat
    OLDEST 2.4 VERSION expat.h XML_MAJOR_VERSION XML_MINOR_VERSION XML_MICRO_VERSION STATIC XML_STATIC)
resmgr_library(flac FLAC/stream_decoder.h libflac-dev flac
    FILES FLAC libFLAC PACKAGES FLAC flac TARGETS FLAC::FLAC FLAC OLDEST 1.3 STATIC FLAC__NO_DLL USES ogg)
resmgr_library(gif gif_lib.h libgif-dev libgif
    FILES gif libgif PACKAGES GIF TARGETS GIF::GIF gif
    OLDEST 5.1 VERSION gif_lib.h GIFLIB_MAJOR GIFLIB_MINOR GIFLIB_RELEASE)
resmgr_library(lua lua.h liblua5.4-dev lua5.4
    FILES lua5.4 lua54 lua-5.4 lua PACKAGES lua unofficial-lua TARGETS Lua::Lua lua::lua unofficial::lua::lua lua lua_static
    OLDEST 5.4 BELOW 5.5 VERSION lua.h LUA_VERSION_MAJOR LUA_VERSION_MINOR LUA_VERSION_MAJOR_N LUA_VERSION_MINOR_N)
resmgr_library(lz4 lz4hc.h liblz4-dev liblz4
    FILES lz4 liblz4 liblz4_static PACKAGES lz4 TARGETS lz4::lz4 LZ4::lz4 LZ4::lz4_shared LZ4::lz4_static lz4_shared lz4_static
    OLDEST 1.8 VERSION lz4.h LZ4_VERSION_MAJOR LZ4_VERSION_MINOR LZ4_VERSION_RELEASE)
resmgr_library(lzma lzma.h liblzma-dev liblzma
    FILES lzma liblzma PACKAGES liblzma LibLZMA TARGETS LibLZMA::LibLZMA liblzma::liblzma liblzma
    OLDEST 5.2 VERSION lzma/version.h LZMA_VERSION_MAJOR LZMA_VERSION_MINOR LZMA_VERSION_PATCH STATIC LZMA_API_STATIC)
resmgr_library(mbedcrypto psa/crypto.h libmbedtls-dev mbedcrypto
    FILES mbedcrypto tfpsacrypto PACKAGES MbedTLS
    TARGETS MbedTLS::mbedcrypto MbedTLS::tfpsacrypto MbedTLS::mbedcrypto_static MbedTLS::tfpsacrypto_static mbedcrypto tfpsacrypto
    OLDEST 2.28 BELOW 5 VERSION mbedtls/build_info.h mbedtls/version.h MBEDTLS_VERSION_STRING WINDOWS bcrypt)
resmgr_library(mpg123 mpg123.h libmpg123-dev libmpg123
    FILES mpg123 libmpg123 PACKAGES mpg123 TARGETS MPG123::libmpg123 libmpg123
    OLDEST 1.27 WINDOWS shlwapi) # an older one needs mpg123_init
resmgr_library(ogg ogg/ogg.h libogg-dev ogg
    FILES ogg libogg PACKAGES Ogg TARGETS Ogg::ogg ogg OLDEST 1.3)
resmgr_library(opus opus_multistream.h libopus-dev opus
    FILES opus libopus PACKAGES Opus TARGETS Opus::opus opus OLDEST 1.1)
resmgr_library(turbojpeg turbojpeg.h libturbojpeg0-dev libturbojpeg
    FILES turbojpeg turbojpeg-static PACKAGES libjpeg-turbo TARGETS libjpeg-turbo::turbojpeg libjpeg-turbo::turbojpeg-static
    OLDEST 2.1)
resmgr_library(utf8proc utf8proc.h libutf8proc-dev libutf8proc
    FILES libutf8proc.a utf8proc_static utf8proc PACKAGES utf8proc unofficial-utf8proc TARGETS utf8proc::utf8proc utf8proc
    OLDEST 2.2 VERSION utf8proc.h UTF8PROC_VERSION_MAJOR UTF8PROC_VERSION_MINOR UTF8PROC_VERSION_PATCH STATIC UTF8PROC_STATIC)
resmgr_library(vorbis vorbis/codec.h libvorbis-dev vorbis
    FILES vorbis libvorbis PACKAGES Vorbis TARGETS Vorbis::vorbis vorbis OLDEST 1.3 USES ogg)
resmgr_library(webp webp/decode.h libwebp-dev libwebp
    FILES webp libwebp PACKAGES WebP libwebp TARGETS WebP::webp libwebp::webp webp WebP::webpdecoder OLDEST 1.0)
resmgr_library(z zlib.h zlib1g-dev zlib
    FILES z zlib zlibstatic zs zlibd PACKAGES ZLIB TARGETS ZLIB::ZLIB ZLIB::ZLIBSTATIC zlib zlibstatic
    OLDEST 1.2.8 VERSION zlib.h ZLIB_VERSION)
resmgr_library(zstd zstd.h libzstd-dev libzstd
    FILES zstd zstd_static libzstd PACKAGES zstd
    TARGETS zstd::libzstd zstd::libzstd_shared zstd::libzstd_static libzstd_shared libzstd_static
    OLDEST 1.4 VERSION zstd.h ZSTD_VERSION_MAJOR ZSTD_VERSION_MINOR ZSTD_VERSION_RELEASE)
