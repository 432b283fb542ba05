# The promise of docs/compatibility.md. Each release has a folder of programs, which are never changed: if one stops
# building or passing, mend the library. Each runs in an empty folder, and is told the modules that are on.
if(CMAKE_CROSSCOMPILING)
    return()
endif()

set(modules_on "")
foreach(module IN LISTS RESMGR_MODULES)
    if(RESMGR_${module})
        list(APPEND modules_on ${module})
    endif()
endforeach()

function(resmgr_compatibility_test name target)
    add_dependencies(suite ${target})
    add_test(NAME compatibility_${name} COMMAND ${CMAKE_COMMAND} "-DPROGRAM=${ARGN};${modules_on}"
        -DFOLDER=${CMAKE_CURRENT_BINARY_DIR}/${name} -P ${CMAKE_CURRENT_SOURCE_DIR}/RunInEmptyFolder.cmake)
    set_tests_properties(compatibility_${name} PROPERTIES
        ENVIRONMENT "${script_environment}" LABELS example TIMEOUT 300)
endfunction()

set(release ${CMAKE_CURRENT_SOURCE_DIR}/1.0)
resmgr_program(compatibility_c 1.0/main.c 1.0/resources.c 1.0/levels.c 1.0/files.c 1.0/content.c 1.0/first_game.c)
resmgr_compatibility_test(c compatibility_c $<TARGET_FILE:compatibility_c>)
resmgr_program(compatibility_cpp 1.0/program.cpp)
resmgr_compatibility_test(cpp compatibility_cpp $<TARGET_FILE:compatibility_cpp>)

find_program(PYTHON_PROGRAM python3)
if(script_environment AND LUA_PROGRAM AND RESMGR_LUA)
    resmgr_compatibility_test(lua resmgr_lua ${LUA_PROGRAM} ${release}/script.lua)
endif()
if(script_environment AND PYTHON_PROGRAM)
    resmgr_compatibility_test(python resmgr_shared ${PYTHON_PROGRAM} ${release}/tool.py)
endif()
if(PYTHON_PROGRAM)
    add_test(NAME compatibility_headers COMMAND ${PYTHON_PROGRAM} ${CMAKE_CURRENT_SOURCE_DIR}/check_api.py)
endif()
if(RESMGR_TOOL)
    resmgr_compatibility_test(tool resmgr_tool
        ${CMAKE_COMMAND} -DRESMGR=$<TARGET_FILE:resmgr_tool> -P ${release}/commands.cmake)
endif()
