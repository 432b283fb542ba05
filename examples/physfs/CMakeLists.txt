# The PhysicsFS 3 interface on libresmgr, as a libphysfs.so.1 that an unchanged program links or preloads.

find_path(RESMGR_PHYSFS_INCLUDE_DIR physfs.h)
if(NOT RESMGR_PHYSFS_INCLUDE_DIR OR NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR CMAKE_CROSSCOMPILING
        OR NOT RESMGR_ZIP OR NOT RESMGR_UNICODE)
    message(STATUS "examples/physfs is not built: it needs Linux, physfs.h (libphysfs-dev), RESMGR_ZIP and RESMGR_UNICODE")
    return()
endif()

add_library(resmgr_physfs SHARED errors.c files.c library.c memory.c names.c numbers.c search_path.c unicode.c)
resmgr_warnings(resmgr_physfs)
target_compile_definitions(resmgr_physfs PRIVATE _POSIX_C_SOURCE=200809L)
target_include_directories(resmgr_physfs SYSTEM PRIVATE ${RESMGR_PHYSFS_INCLUDE_DIR})
target_link_libraries(resmgr_physfs PRIVATE resmgr::resmgr resmgr::utf8proc Threads::Threads)
# It exports only what physfs.h declares, and its own calls to those stay inside it.
target_link_options(resmgr_physfs PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions LINKER:--as-needed)
set_target_properties(resmgr_physfs PROPERTIES OUTPUT_NAME physfs SOVERSION 1 C_VISIBILITY_PRESET hidden)
