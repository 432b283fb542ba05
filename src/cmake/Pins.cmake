# The release of each library that is fetched, and the files of it to compile. They are compiled as part of this build, not
# by their own build systems, so they get the host's compiler, flags and runtime, and run no checks of the platform.
#
# Three aren't here. libcurl needs a choice of TLS, Lua has to be the host's own, and libmpg123 is under the LGPL.

# resmgr_pin(NAME VERSION URL SHA256_OR_COMMIT ...): a URL that ends in .git takes a commit. Paths are from the top folder.
#   SOURCES    globs, and EXCEPT, a regular expression for those of their files to leave out
#   INCLUDE    the folder of its public headers, and PRIVATE, its other include folders
#   DEFINE     definitions for its own files
#   TEMPLATES  pairs of a template and the header to make of it, and SET, the templates' variables
macro(resmgr_pin name version url hash)
    set(resmgr_${name}_PIN ${version})
    set(resmgr_${name}_URL ${url})
    set(resmgr_${name}_HASH ${hash})
    cmake_parse_arguments(resmgr_${name} "" "EXCEPT;INCLUDE" "SOURCES;PRIVATE;DEFINE;TEMPLATES;SET" ${ARGN})
endmacro()

set(thread_local _Thread_local)
if(MSVC)
    set(thread_local "__declspec(thread)")
endif()
if(WIN32)
    set(expat_random rand_s)
    set(flac_paths src/share/win_utf8_io/*.c)
else()
    set(expat_random dev_urandom)
    set(flac_paths "")
endif()

resmgr_pin(stb 2.30 https://github.com/nothings/stb.git 31c1ad37456438565541f4919958214b6e762fb4)
resmgr_pin(xxhash 0.8.3 https://github.com/Cyan4973/xxHash.git e626a72bc2321cd320e953a0ccf1584cad60f363)

resmgr_pin(bz2 1.0.8 https://sourceware.org/pub/bzip2/bzip2-1.0.8.tar.gz
    ab5a03176ee106d3f0fa90e381da478ddae405918153cca248e682cd0c4a2269
    SOURCES blocksort.c bzlib.c *compress.c *table.c huffman.c)
resmgr_pin(deflate 1.23 https://github.com/ebiggers/libdeflate/archive/v1.23.tar.gz
    1ab18349b9fb0ce8a0ca4116bded725be7dcbfa709e19f6f983d99df1fb8b25f
    SOURCES lib/*.c lib/*/*.c EXCEPT "_compress|gzip")
resmgr_pin(expat 2.9.0 https://github.com/libexpat/libexpat/archive/R_2_9_0.tar.gz
    6e8ce7b52ebbaa423c59becc7cf1e6875c42e49228c062ac8123c10e700cec27
    SOURCES expat/lib/x*.c expat/lib/random_${expat_random}.c EXCEPT xmltok_ INCLUDE expat/lib
    TEMPLATES expat/expat_config.h.cmake expat_config.h
    SET BYTEORDER=1234 XML_CONTEXT_BYTES=1024 XML_DEV_URANDOM=1 XML_DTD=1 XML_GE=1 XML_NS=1)
resmgr_pin(flac 1.5.0 https://github.com/xiph/flac/archive/1.5.0.tar.gz
    aea54ed186ad07a34750399cb27fc216a2b62d0ffcd6dc2e3064a3518c3146f8
    SOURCES src/libFLAC/*.c ${flac_paths} EXCEPT "intrin|encoder|metadata_"
    INCLUDE include PRIVATE src/libFLAC/include
    DEFINE FLAC__HAS_OGG=1 FLAC__NO_ASM HAVE_INTTYPES_H HAVE_LROUND=1 HAVE_STDINT_H $<$<NOT:$<BOOL:${MSVC}>>:HAVE_FSEEKO>
    PACKAGE_VERSION="1.5.0")
resmgr_pin(gif 5.2.2 https://downloads.sourceforge.net/project/giflib/giflib-5.x/giflib-5.2.2.tar.gz
    be7ffbd057cadebe2aa144542fd90c6838c6a083b5e8a9048b8ee3b66b29d5fb
    SOURCES dgif_lib.c gif_err.c gifalloc.c openbsd-reallocarray.c)
resmgr_pin(lz4 1.10.0 https://github.com/lz4/lz4/archive/v1.10.0.tar.gz
    537512904744b35e232912055ccf8ec66d768639ff3abe5788d90d792ec5f48b
    SOURCES lib/lz4.c lib/lz4hc.c INCLUDE lib)
resmgr_pin(lzma 5.8.4 https://github.com/tukaani-project/xz/releases/download/v5.8.4/xz-5.8.4.tar.xz
    4ce24038fd4221e0d13bc1a2de7a4db56e90b92b3bf75321f6c14be73f65de4b
    SOURCES src/liblzma/common/common.c src/liblzma/common/filter_*.c src/liblzma/check/crc32_fast.c
    src/liblzma/lz*/*.c src/liblzma/rangecoder/price_table.c EXCEPT "tablegen|flags|lzma2" INCLUDE src/liblzma/api
    PRIVATE src/common src/liblzma/check src/liblzma/common src/liblzma/delta src/liblzma/lz src/liblzma/lzma
    src/liblzma/rangecoder src/liblzma/simple
    DEFINE HAVE_DECODER_LZMA1 HAVE_ENCODER_LZMA1 HAVE_MF_BT4 HAVE_MF_HC3 HAVE_MF_HC4 HAVE_INTTYPES_H HAVE_STDBOOL_H
    HAVE_STDINT_H HAVE_VISIBILITY=0)
resmgr_pin(mbedcrypto 3.6.7 https://github.com/Mbed-TLS/mbedtls/releases/download/mbedtls-3.6.7/mbedtls-3.6.7.tar.bz2
    a7e8bcbec0e6f761b4af24f25677626b35f762f68eef79c08677a363212d11f6
    SOURCES library/*.c EXCEPT "/(ssl_|x509|mps_|net_|debug|pkcs7|timing)" INCLUDE include PRIVATE library)
resmgr_pin(ogg 1.3.6 https://downloads.xiph.org/releases/ogg/libogg-1.3.6.tar.xz
    5c8253428e181840cd20d41f3ca16557a9cc04bad4a3d04cce84808677fa1061
    SOURCES src/*.c INCLUDE include TEMPLATES include/ogg/config_types.h.in ogg/config_types.h
    SET INCLUDE_INTTYPES_H=0 INCLUDE_STDINT_H=1 INCLUDE_SYS_TYPES_H=0
    SIZE16=int16_t USIZE16=uint16_t SIZE32=int32_t USIZE32=uint32_t SIZE64=int64_t USIZE64=uint64_t)
resmgr_pin(opus 1.5.2 https://downloads.xiph.org/releases/opus/opus-1.5.2.tar.gz
    65c1d2f78b9f2fb20082c38cbe47c951ad5839345876e46941612ee87f9a7ce1
    SOURCES celt/*.c silk/*.c src/*.c EXCEPT "demo|compare|projection|src/(analysis|mlp|.*encoder)|silk/(enc|NSQ)"
    INCLUDE include PRIVATE celt silk silk/float
    DEFINE OPUS_BUILD OPUS_EXPORT= ENABLE_HARDENING HAVE_LRINTF $<IF:$<BOOL:${MSVC}>,USE_ALLOCA,VAR_ARRAYS>)
resmgr_pin(turbojpeg 3.1.3 https://github.com/libjpeg-turbo/libjpeg-turbo/archive/3.1.3.tar.gz
    3a13a5ba767dc8264bc40b185e41368a80d5d5f945944d1dbaa4b2fb0099f4e5
    SOURCES src/j*.c src/wrapper/j*.c src/transupp.c src/turbojpeg.c src/??bmp.c src/wrapper/??ppm-*.c INCLUDE src
    EXCEPT "^src/j(.*(ext|565|test|apistd|[a-z][a-z]ct|color|dctmgr|lossls|sample|merge|dctf?i?[sn]t)|idct.*|pegtran|quant.|stdhuff|utils).c"
    DEFINE BMP_SUPPORTED PPM_SUPPORTED
    TEMPLATES src/jconfig.h.in jconfig.h src/jconfigint.h.in jconfigint.h src/jversion.h.in jversion.h
    SET JPEG_LIB_VERSION=62 VERSION=3.1.3 LIBJPEG_TURBO_VERSION_NUMBER=3001003 C_ARITH_CODING_SUPPORTED=1
    D_ARITH_CODING_SUPPORTED=1 INLINE=inline THREAD_LOCAL=${thread_local} SIZE_T=${CMAKE_SIZEOF_VOID_P})
resmgr_pin(utf8proc 2.11.3 https://github.com/JuliaStrings/utf8proc/archive/v2.11.3.tar.gz
    abfed50b6d4da51345713661370290f4f4747263ee73dc90356299dfc7990c78
    SOURCES utf8proc.c)
resmgr_pin(vorbis 1.3.7 https://downloads.xiph.org/releases/vorbis/libvorbis-1.3.7.tar.gz
    0e982409a9c3fc82ee06e08205b1355e5c6aa4c36bca58146ef399621b0ce5ab
    SOURCES lib/*.c EXCEPT "barkmel|psytune|tone|vorbisfile" INCLUDE include PRIVATE lib)
resmgr_pin(webp 1.6.0 https://storage.googleapis.com/downloads.webmproject.org/releases/webp/libwebp-1.6.0.tar.gz
    e4ab7009bf0629fd11982d4c2aa83964cf244cffba7347ecd39019a9e38c4564
    SOURCES src/dec/*.c src/dsp/*.c src/utils/*.c EXCEPT "enc[_.]|cost|ssim|_mips|_msa|bit_writer|huffman_encode"
    INCLUDE src PRIVATE .)
resmgr_pin(z 1.3.2 https://github.com/madler/zlib/releases/download/v1.3.2/zlib-1.3.2.tar.gz
    bb329a0a2cd0274d05519d61c667c062e06990d72e125ee2dfa8de64f0119d16
    SOURCES *.c EXCEPT ^gz)
resmgr_pin(zstd 1.5.7 https://github.com/facebook/zstd/archive/v1.5.7.tar.gz
    37d7284556b20954e56e1ca85b80226768902e2edabd3b649e9e72c0c9012ee3
    SOURCES lib/common/*.c lib/compress/*.c lib/decompress/*.c INCLUDE lib DEFINE ZSTD_DISABLE_ASM)
