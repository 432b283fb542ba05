# What every build needs: the system's threads and maths, and the headers of xxHash and stb, fetched if missing.
# Also how libdeflate is fetched for PNG.

if(NOT WIN32 AND NOT EMSCRIPTEN)
    set(CMAKE_REQUIRED_QUIET ON)
    set(THREADS_PREFER_PTHREAD_FLAG ON)
    find_package(Threads REQUIRED QUIET)
    target_link_libraries(resmgr PRIVATE Threads::Threads m)
endif()
if(CMAKE_C_COMPILER_ID STREQUAL "MSVC" AND MSVC_VERSION LESS 1935)
    message(FATAL_ERROR "libresmgr needs C11 atomics, which came with Visual Studio 2022 17.5. Update, or use clang-cl.")
endif()

option(RESMGR_FETCH "Fetch xxHash and stb even if they are installed" OFF)
set(RESMGR_XXHASH_URL https://github.com/Cyan4973/xxHash.git CACHE STRING "The git repository to fetch xxHash from")
set(RESMGR_XXHASH_TAG v0.8.1 CACHE STRING "The tag or commit of xxHash to fetch")
set(RESMGR_STB_URL https://github.com/nothings/stb.git CACHE STRING "The git repository to fetch stb from")
set(RESMGR_STB_TAG 31c1ad37456438565541f4919958214b6e762fb4 CACHE STRING "The tag or commit of stb to fetch")

# Sets RESMGR_<NAME>_DIR to the folder that holds a header-only library, and puts it on the library's include path.
function(resmgr_header_library name header)
    string(TOLOWER ${name} lower)
    if(NOT RESMGR_FETCH)
        find_path(RESMGR_${name}_DIR ${header} PATH_SUFFIXES ${lower} DOC "The folder that holds ${header}")
    endif()
    set(folder ${RESMGR_${name}_DIR})
    if(RESMGR_FETCH OR NOT folder)
        if(PROJECT_IS_TOP_LEVEL)
            message(STATUS "Fetching ${header} from ${RESMGR_${name}_URL} at ${RESMGR_${name}_TAG}")
        endif()
        include(FetchContent)
        # Only the headers are wanted: SOURCE_SUBDIR keeps the repository's own CMake files out of the build.
        FetchContent_Declare(resmgr_${lower}
            GIT_REPOSITORY ${RESMGR_${name}_URL} GIT_TAG ${RESMGR_${name}_TAG} SOURCE_SUBDIR headers-only)
        FetchContent_MakeAvailable(resmgr_${lower})
        set(folder ${resmgr_${lower}_SOURCE_DIR})
    endif()
    if(NOT EXISTS ${folder}/${header})
        message(FATAL_ERROR "There is no ${header} in ${folder}: set RESMGR_${name}_DIR to the folder that holds it")
    endif()
    target_include_directories(resmgr SYSTEM PRIVATE ${folder})
    set(RESMGR_${name}_DIR ${folder} PARENT_SCOPE)
endfunction()

resmgr_header_library(XXHASH xxhash.h)
resmgr_header_library(STB stb_image.h)

set(RESMGR_DEFLATE_URL https://github.com/ebiggers/libdeflate.git CACHE STRING "The git repository to fetch libdeflate from")
set(RESMGR_DEFLATE_TAG v1.14 CACHE STRING "The tag or commit of libdeflate to fetch")

# Compiles libdeflate's decompressor into the library, so that a build with nothing installed still reads PNG.
# Sets result to whether it could. Unlike the headers above it is optional, so being offline is no error.
function(resmgr_fetch_deflate result)
    set(${result} FALSE PARENT_SCOPE)
    include(FetchContent)
    if(NOT FETCHCONTENT_SOURCE_DIR_RESMGR_DEFLATE AND NOT EXISTS ${FETCHCONTENT_BASE_DIR}/resmgr_deflate-src/libdeflate.h)
        set(unreachable ${FETCHCONTENT_FULLY_DISCONNECTED})
        if(NOT unreachable)
            execute_process(COMMAND git ls-remote ${RESMGR_DEFLATE_URL} HEAD
                TIMEOUT 15 RESULT_VARIABLE unreachable OUTPUT_QUIET ERROR_QUIET)
        endif()
        if(unreachable)
            return()
        endif()
    endif()
    if(PROJECT_IS_TOP_LEVEL)
        message(STATUS "Fetching libdeflate from ${RESMGR_DEFLATE_URL} at ${RESMGR_DEFLATE_TAG}")
    endif()
    FetchContent_Declare(resmgr_deflate GIT_REPOSITORY ${RESMGR_DEFLATE_URL} GIT_TAG ${RESMGR_DEFLATE_TAG}
        UPDATE_DISCONNECTED TRUE SOURCE_SUBDIR sources-only)
    FetchContent_MakeAvailable(resmgr_deflate)

    set(sources crc32.c deflate_decompress.c utils.c arm/cpu_features.c x86/cpu_features.c)
    list(TRANSFORM sources PREPEND ${resmgr_deflate_SOURCE_DIR}/lib/)
    target_sources(resmgr PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -w)
    target_include_directories(resmgr SYSTEM PRIVATE ${resmgr_deflate_SOURCE_DIR})
    # Renamed, so that a host can link a libdeflate of its own.
    foreach(symbol aligned_free aligned_malloc alloc_decompressor arm_cpu_features crc32 deflate_decompress
            deflate_decompress_ex free free_decompressor init_arm_cpu_features init_x86_cpu_features malloc
            set_memory_allocator x86_cpu_features)
        target_compile_definitions(resmgr PRIVATE libdeflate_${symbol}=rmi_libdeflate_${symbol})
    endforeach()
    set(${result} TRUE PARENT_SCOPE)
endfunction()
