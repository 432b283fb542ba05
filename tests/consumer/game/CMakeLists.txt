# A host's project of one program, for the checks of how libraries are found. It takes the installed package, or
# -DFROM_FOLDER=PATH, or -DFROM_PKG_CONFIG=ON. What the host has of its own comes in through CMAKE_PROJECT_INCLUDE.
cmake_minimum_required(VERSION 3.21)
project(game C)

set(SOURCE game.c CACHE STRING "The program")
set(LIBRARY resmgr::resmgr CACHE STRING "What it links")

if(FROM_FOLDER)
    add_subdirectory(${FROM_FOLDER} resmgr)
elseif(FROM_PKG_CONFIG)
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(resmgr REQUIRED IMPORTED_TARGET resmgr)
    set(LIBRARY PkgConfig::resmgr)
else()
    find_package(resmgr 2.0 REQUIRED)
endif()

add_executable(game ${SOURCE})
target_link_libraries(game PRIVATE ${LIBRARY})
