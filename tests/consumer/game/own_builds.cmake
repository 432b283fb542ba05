# A host that builds libraries from their sources in OWN, with their own CMake files.
if(PROJECT_NAME STREQUAL "game")
    set(BUILD_SHARED_LIBS OFF)
    foreach(option ZLIB_BUILD_SHARED ZLIB_BUILD_TESTING ZLIB_INSTALL LIBDEFLATE_BUILD_SHARED_LIB LIBDEFLATE_BUILD_GZIP
            LZ4_BUILD_CLI ZSTD_BUILD_SHARED ZSTD_BUILD_PROGRAMS ZSTD_LEGACY_SUPPORT BUILD_TESTING)
        set(${option} OFF CACHE BOOL "")
    endforeach()
    foreach(folder z deflate lz4/build/cmake zstd/build/cmake)
        add_subdirectory(${OWN}/${folder} own/${folder} EXCLUDE_FROM_ALL)
    endforeach()
endif()
