resmgr_test(test_cpp.cpp FLAGS -fno-exceptions -fno-rtti)
resmgr_test(test_cpp.cpp VARIANT with_exceptions)
resmgr_test(test_cpp_bank.cpp FLAGS -fno-exceptions -fno-rtti)
resmgr_test(test_cpp_exceptions.cpp)
resmgr_test(test_cpp_uploads.cpp FLAGS -fno-exceptions -fno-rtti)
resmgr_test(test_lua.c NEEDS LUA XML LINK resmgr::lua)
resmgr_test(test_lua_paths.c NEEDS LUA LINK resmgr::lua)
resmgr_test(test_lua_files.c NEEDS LUA LINK resmgr::lua)
resmgr_test(test_cpp_files.cpp)

foreach(version 2 3)
    find_package(SDL${version} CONFIG QUIET)
    if(TARGET SDL${version}::SDL${version} AND NOT CMAKE_CROSSCOMPILING)
        resmgr_test(test_sdl.c VARIANT ${version} LINK SDL${version}::SDL${version} DEFINE WITH_SDL${version})
    endif()
endforeach()

find_library(RESMGR_PHYSFS_LIBRARY physfs)
if(TARGET resmgr_physfs AND RESMGR_PHYSFS_LIBRARY)
    resmgr_test(test_physfs_comparison.c LINK test_archives ${CMAKE_DL_LIBS} USES resmgr_physfs
        DEFINE REAL_PHYSFS="${RESMGR_PHYSFS_LIBRARY}" OUR_PHYSFS="$<TARGET_FILE:resmgr_physfs>")
    resmgr_test(test_physfs.c LINK test_archives resmgr_physfs)
endif()

# The tests that an interpreter runs. It is not built with a sanitizer, so it can't load a library that is.
if(NOT RESMGR_SHARED OR RESMGR_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

set(script_environment "LUA_CPATH_5_4=${PROJECT_BINARY_DIR}/lua/?${CMAKE_SHARED_MODULE_SUFFIX}"
    PYTHONPATH=${PROJECT_SOURCE_DIR}/src/bindings PYTHONDONTWRITEBYTECODE=1
    RESMGR_LIBRARY=$<TARGET_FILE:resmgr_shared> CC=${CMAKE_C_COMPILER})

function(resmgr_script_test name target)
    add_dependencies(suite ${target})
    add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "${script_environment}" LABELS bindings TIMEOUT 300)
endfunction()

find_program(LUA_PROGRAM NAMES lua5.4 lua54)
if(LUA_PROGRAM AND RESMGR_LUA AND RESMGR_XML)
    resmgr_script_test(lua_module resmgr_lua ${LUA_PROGRAM} tests/suite/bindings/test_module.lua examples/assets)
    set(example examples/08_script_type.lua)
    resmgr_script_test(example_script_type resmgr_lua ${CMAKE_COMMAND} "-DPROGRAM=${LUA_PROGRAM}$<SEMICOLON>${example}"
        "-DPRINTS=cave.map: 20 x 7, 3 coins of [0-9]+ x [0-9]+ pixels.*torn.map.*line 3"
        -P ${PROJECT_SOURCE_DIR}/src/cmake/ExpectOutput.cmake)
elseif(RESMGR_LUA)
    message(STATUS "The Lua module's tests are left out: they need lua5.4 and RESMGR_XML")
endif()

find_program(PYTHON_PROGRAM python3)
resmgr_modules_on(has_formats ZIP PACK XML SHA256)
if(PYTHON_PROGRAM AND has_formats)
    resmgr_script_test(python resmgr_shared ${PYTHON_PROGRAM} -m unittest discover -s tests/suite/bindings)
else()
    message(STATUS "The Python module's tests are left out: they need python3, and zips, packs, XML and SHA-256")
endif()
