# libresmgr. As a subproject this builds the static library and nothing else; docs/building.md lists the options.
cmake_minimum_required(VERSION 3.21...3.25)

file(STRINGS include/resmgr/version.h version_line REGEX "define RM_VERSION_STRING")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(resmgr VERSION ${version} DESCRIPTION "A resource manager for game engines" LANGUAGES C)

# Raise it when a public struct grows: compatibility is of source only.
set(RESMGR_SOVERSION 2)

include(GNUInstallDirs)
include(src/cmake/Options.cmake)
include(src/cmake/Targets.cmake)
include(src/cmake/AddPack.cmake)

add_library(resmgr STATIC)
add_library(resmgr::resmgr ALIAS resmgr)
resmgr_internal(resmgr)
target_compile_features(resmgr PUBLIC c_std_11)
target_include_directories(resmgr PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# So that the archive can go into a host's shared library, and into ours.
if(NOT EMSCRIPTEN)
    set_target_properties(resmgr PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

include(src/cmake/Dependencies.cmake)
include(src/cmake/Modules.cmake)

# A folder includes only those before it.
foreach(folder base memory handle name disk vfs store bank load manager common compress types sources pipeline bindings)
    add_subdirectory(src/${folder})
endforeach()

if(RESMGR_SHARED)
    include(src/cmake/Shared.cmake)
endif()
if(RESMGR_INSTALL)
    include(src/cmake/Install.cmake)
endif()
if(PROJECT_IS_TOP_LEVEL AND (BUILD_TESTING OR RESMGR_FUZZ))
    enable_testing()
    add_custom_target(suite) # everything that CTest runs
endif()
if(RESMGR_TOOL)
    add_subdirectory(src/cli)
endif()
if(RESMGR_EXAMPLES)
    add_subdirectory(examples)
endif()
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
    add_subdirectory(tests)
endif()
if(RESMGR_FUZZ OR (TARGET suite AND RESMGR_SANITIZE MATCHES address))
    add_subdirectory(tests/fuzz)
endif()
