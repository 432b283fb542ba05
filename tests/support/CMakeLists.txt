# Helpers for the tests, which include "support.h".
add_library(test_support STATIC
    allocator.c
    banks.c
    conformance.c
    files.c
    fixture.c
    gate.c
    log_capture.c
    nodes.c
    scratch.c
    site.c
    watched.c
    web_server.c
)
resmgr_internal(test_support)
target_include_directories(test_support PUBLIC .)
target_include_directories(test_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
string(REPLACE "," "+" sanitizers "${RESMGR_SANITIZE}")
target_compile_definitions(test_support PUBLIC PROJECT_ROOT="${PROJECT_SOURCE_DIR}" SANITIZED=$<IF:$<STREQUAL:${sanitizers},>,0,1>)
find_package(Threads REQUIRED)
target_link_libraries(test_support PUBLIC resmgr::resmgr ${CMOCKA_LIBRARY} Threads::Threads m)
if(WIN32)
    enable_language(RC)
    add_library(test_manifest OBJECT utf8.rc)
    add_dependencies(test_support test_manifest)
    target_sources(test_support PRIVATE system_win32.c INTERFACE $<TARGET_OBJECTS:test_manifest>)
    target_link_libraries(test_support PUBLIC ws2_32)
else()
    target_sources(test_support PRIVATE system_posix.c)
endif()
include(Samples.cmake)

# For tests that make archives, which include "archives.h" and LINK this.
if(RESMGR_ZIP)
    add_library(test_archives STATIC archives.c zip_builder.c)
    resmgr_internal(test_archives)
    target_link_libraries(test_archives PUBLIC test_support resmgr::z
        $<TARGET_NAME_IF_EXISTS:resmgr::zstd> $<TARGET_NAME_IF_EXISTS:resmgr::bz2> $<TARGET_NAME_IF_EXISTS:resmgr::lzma>)
endif()
