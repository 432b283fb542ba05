# One self-checking program that needs no cmocka, for any target. It runs in the suite too.
include(../support/Samples.cmake)

resmgr_program(platform_check archives.c banks.c check.c codecs.c files.c images.c reloads.c threads.c)
resmgr_internal(platform_check)
target_link_libraries(platform_check PRIVATE test_samples)
set(FORMATS ${PROJECT_SOURCE_DIR}/tests/formats)
set(IMAGES ${PROJECT_SOURCE_DIR}/tests/suite/types/image/samples)
set(SOUNDS ${CMAKE_CURRENT_SOURCE_DIR}/samples)
foreach(folder FORMATS IMAGES SOUNDS)
    if(EMSCRIPTEN) # on the file system in memory, as in a browser
        target_link_options(platform_check PRIVATE "SHELL:--embed-file \"${${folder}}@/${folder}\"")
        set(${folder} /${folder})
    endif()
    target_compile_definitions(platform_check PRIVATE ${folder}="${${folder}}/")
endforeach()
if(EMSCRIPTEN)
    resmgr_web_command(platform_check)
    target_link_options(platform_check PRIVATE -sSTACK_OVERFLOW_CHECK=1)
endif()

add_dependencies(suite platform_check)
add_test(NAME platform COMMAND platform_check)
set_tests_properties(platform PROPERTIES LABELS suite TIMEOUT 300)
