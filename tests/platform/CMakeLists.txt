# One self-checking program that needs no cmocka, for any target. It runs in the suite too.
include(../support/Samples.cmake)

resmgr_program(platform_check archives.c banks.c check.c files.c images.c reloads.c threads.c)
resmgr_internal(platform_check)
target_link_libraries(platform_check PRIVATE test_samples)
set(formats ${PROJECT_SOURCE_DIR}/tests/formats)
if(EMSCRIPTEN) # on the file system in memory, as in a browser, and with the stack that docs/platforms.md asks for
    target_link_options(platform_check PRIVATE "SHELL:--embed-file \"${formats}@/formats\""
        -sALLOW_MEMORY_GROWTH=1 -sEXIT_RUNTIME=1 -sTOTAL_STACK=1MB -sSTACK_OVERFLOW_CHECK=1)
    set(formats /formats)
endif()
target_compile_definitions(platform_check PRIVATE FORMATS="${formats}/")

add_dependencies(suite platform_check)
add_test(NAME platform COMMAND platform_check)
set_tests_properties(platform PROPERTIES LABELS suite TIMEOUT 300)
