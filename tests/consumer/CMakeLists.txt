# A host's project. `tests/run consumer` copies it out of the checkout, and builds it in each way that it can get the
# library: from an installed package, or with -DFROM_FOLDER=PATH, or with -DFROM_GIT=URL.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)

message(STATUS "consumer: before libresmgr")
if(FROM_FOLDER)
    add_subdirectory(${FROM_FOLDER} resmgr)
elseif(FROM_GIT)
    include(FetchContent)
    FetchContent_Declare(resmgr GIT_REPOSITORY ${FROM_GIT} GIT_TAG main)
    FetchContent_MakeAvailable(resmgr)
else()
    find_package(resmgr 1.0 REQUIRED COMPONENTS ${COMPONENTS})
endif()
message(STATUS "consumer: after libresmgr")

function(host name source library)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${library})
    target_compile_options(${name} PRIVATE -Wall -Wextra -Wpedantic -Werror)
endfunction()

host(first first.c resmgr::resmgr) # the README's, which the script puts here
host(host_c host.c resmgr::resmgr)
host(host_modules modules.c resmgr::resmgr)
host(host_cpp host.cpp resmgr::resmgr)
target_compile_features(host_cpp PRIVATE cxx_std_17)

if(TARGET resmgr::shared)
    host(host_shared host.c resmgr::shared)
endif()

if(OWN_STB)
    host(host_own_stb own_stb.c resmgr::resmgr)
    target_include_directories(host_own_stb SYSTEM PRIVATE ${OWN_STB})
    target_link_libraries(host_own_stb PRIVATE m)
endif()

if(PACK_FOLDER)
    resmgr_add_pack(game_data FOLDER ${PACK_FOLDER} RULES rules.ini TARGET small OUTPUT "game data/game.rmpak")
endif()
