# The sweeps of faults; stage.h says how they work. They stand in for glibc's functions, by the names that those have
# from version 2.33 on.
include(CheckSourceCompiles)
check_source_compiles(C "#include <features.h>
    _Static_assert(__GLIBC_PREREQ(2, 33) && sizeof(long) == 8, \"\"); int main(void) { return 0; }" RESMGR_CAN_INJECT)
if(NOT RESMGR_CAN_INJECT)
    message(STATUS "The sweeps of faults are left out: they need a 64-bit glibc 2.33 or later")
    return()
endif()

string(REPLACE "," "+" sanitizers "${RESMGR_SANITIZE}")
add_library(test_stage STATIC injector.c recipes.c replacing.c stage.c steps.c)
resmgr_internal(test_stage)
target_compile_definitions(test_stage PRIVATE FINDS_RACES=$<STREQUAL:${sanitizers},thread>)
target_link_libraries(test_stage PUBLIC test_support)
foreach(function
        clock_gettime close closedir fchmod fdopen fflush flock fputs fstat64 fstatat64 fsync ftruncate64
        inotify_add_watch inotify_init1 lstat64 malloc mkdir mmap64 munmap nanosleep open64 opendir posix_memalign
        pread64 pthread_cond_timedwait pthread_create pwrite64 read readdir64 realpath rename rmdir stat64 unlink
        utimensat)
    target_link_options(test_stage INTERFACE -Wl,--wrap=${function})
endforeach()

resmgr_test(test_core.c LINK test_stage)
resmgr_test(test_archives.c NEEDS ZIP PACK LINK test_stage test_archives)
resmgr_test(test_media.c LINK test_stage test_samples)
resmgr_test(test_manifests.c NEEDS XML LINK test_stage $<TARGET_NAME_IF_EXISTS:resmgr::lua>)
resmgr_test(test_writers.c LINK test_stage test_samples)
resmgr_test(test_saves.c LINK test_stage)
resmgr_test(test_patches.c NEEDS PACK LINK test_stage)
resmgr_test(test_downloads.c NEEDS DOWNLOADS LINK test_stage)
resmgr_test(test_publishing.c NEEDS DOWNLOADS LINK test_stage)
resmgr_test(test_cooking.c NEEDS PACK LINK test_stage)

get_directory_property(programs BUILDSYSTEM_TARGETS)
add_custom_target(faults)
add_dependencies(faults ${programs})
