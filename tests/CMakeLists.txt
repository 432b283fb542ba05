# The cmocka suite. Each test_NAME.c of suite/ and stress/ is one program and one CTest test, through one line in its
# folder's CMakeLists.txt:
#
#     resmgr_test(test_zip.c [MORE_FILE...] [NEEDS MODULE...] [LINK LIBRARY...] [DEFINE NAME=VALUE...] [USES TARGET...])
#
# NEEDS leaves the test out when one of those modules is off. USES builds other targets first, such as the tool.
# `VARIANT WORD FLAGS FLAG...` builds a file a second time, with other compiler flags.
# The tests are called NAME and stress_NAME; their programs test_NAME and test_stress_NAME.

add_subdirectory(platform)

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    message(STATUS "The tests are left out: there is no cmocka (on Debian, install libcmocka-dev)")
    return()
endif()

enable_language(CXX)
set(support ${CMAKE_CURRENT_SOURCE_DIR}/support)

function(resmgr_test source)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "VARIANT" "NEEDS;LINK;DEFINE;USES;FLAGS")
    resmgr_modules_on(possible ${test_NEEDS})
    if(NOT possible)
        return()
    endif()
    cmake_path(GET source STEM name)
    cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR}/tests OUTPUT_VARIABLE folder)
    string(REGEX MATCH "^[a-z]+" kind ${folder})
    string(REGEX REPLACE "^test_" "" name ${name})
    if(test_VARIANT)
        string(APPEND name _${test_VARIANT})
    endif()
    if(NOT kind STREQUAL "suite")
        set(name ${kind}_${name})
    endif()

    add_executable(test_${name} ${source} ${test_UNPARSED_ARGUMENTS})
    resmgr_internal(test_${name})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_link_libraries(test_${name} PRIVATE test_support resmgr::resmgr ${test_LINK})
    target_compile_definitions(test_${name} PRIVATE ${test_DEFINE})
    # Optimising a test takes longer than running it. The library keeps the build's own flags.
    target_compile_options(test_${name} PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O0> ${test_FLAGS})
    add_dependencies(suite test_${name})
    if(test_USES)
        add_dependencies(test_${name} ${test_USES})
    endif()
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES LABELS ${kind} TIMEOUT 300)
endfunction()

# resmgr_test for a program that runs the tool, through "tool.h".
function(resmgr_tool_test source)
    if(RESMGR_TOOL)
        resmgr_test(${source} ${support}/tool.c ${ARGN}
            DEFINE TOOL_PATH="$<TARGET_FILE:resmgr_tool>" USES resmgr_tool)
    endif()
endfunction()

add_subdirectory(support)
add_subdirectory(suite)
add_subdirectory(stress)
add_subdirectory(faults)
add_subdirectory(bench)
add_subdirectory(tools/report)
if(TARGET flight_parts)
    add_subdirectory(tools/flight)
endif()
