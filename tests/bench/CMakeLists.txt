# The benchmarks. CTest never runs them: `tests/run bench` does.
resmgr_program(bench_hot_reload bench_hot_reload.c)
resmgr_internal(bench_hot_reload)
target_link_libraries(bench_hot_reload PRIVATE test_support)
resmgr_program(bench_budget_walk bench_budget_walk.c)
resmgr_internal(bench_budget_walk)

# The target `benchmarks` builds these, and one program for each contender whose library is installed.
add_custom_target(benchmarks DEPENDS bench_hot_reload bench_budget_walk)

if(RESMGR_PACK)
    add_executable(bench_patches EXCLUDE_FROM_ALL bench_patches.c)
    resmgr_internal(bench_patches)
    target_link_libraries(bench_patches PRIVATE test_support)
    add_executable(bench_cooking EXCLUDE_FROM_ALL bench_cooking.c)
    resmgr_internal(bench_cooking)
    target_link_libraries(bench_cooking PRIVATE test_support)
    add_dependencies(benchmarks bench_cooking bench_patches)
endif()

if(RESMGR_ZIP AND RESMGR_PACK AND RESMGR_XML)
    add_executable(bench_scaling EXCLUDE_FROM_ALL scaling/main.c scaling/banks.c scaling/changes.c
        scaling/files.c scaling/graphs.c)
    resmgr_internal(bench_scaling)
    target_link_libraries(bench_scaling PRIVATE test_archives)
    add_dependencies(benchmarks bench_scaling)
endif()

include(CheckSymbolExists)
check_symbol_exists(mallinfo2 malloc.h BENCH_HAS_MALLINFO2)
if(NOT BENCH_HAS_MALLINFO2) # glibc 2.33 or later, which measures the heap
    return()
endif()

find_package(Threads REQUIRED)
add_library(bench_trial STATIC EXCLUDE_FROM_ALL trial.cpp)
resmgr_warnings(bench_trial)
target_link_libraries(bench_trial PUBLIC Threads::Threads)
target_include_directories(bench_trial SYSTEM PRIVATE ${RESMGR_XXHASH_DIR})
target_compile_definitions(bench_trial PUBLIC BENCH_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

# bench_contender(NAME FILE... [PACKAGES PACKAGE...]): the program bench_NAME, unless pkg-config lacks one of the
# packages. The first one's version is BENCH_PEER_VERSION.
function(bench_contender name)
    cmake_parse_arguments(PARSE_ARGV 1 its "" "" "PACKAGES")
    foreach(package IN LISTS its_PACKAGES)
        if(PKG_CONFIG_FOUND)
            pkg_check_modules(BENCH_${package} QUIET IMPORTED_TARGET ${package})
        endif()
        if(NOT BENCH_${package}_FOUND)
            return()
        endif()
    endforeach()
    add_executable(bench_${name} EXCLUDE_FROM_ALL ${its_UNPARSED_ARGUMENTS})
    resmgr_warnings(bench_${name})
    target_link_libraries(bench_${name} PRIVATE bench_trial)
    add_dependencies(benchmarks bench_${name})
    if(its_PACKAGES)
        list(GET its_PACKAGES 0 first)
        target_compile_definitions(bench_${name} PRIVATE BENCH_PEER_VERSION="${BENCH_${first}_VERSION}")
        list(TRANSFORM its_PACKAGES PREPEND PkgConfig::BENCH_)
        target_link_libraries(bench_${name} PRIVATE ${its_PACKAGES})
    endif()
endfunction()

bench_contender(resmgr ours.cpp ours_cache.cpp ours_cold.cpp ours_game.cpp ours_small.cpp ours_textures.cpp
    large_game/events.cpp large_game/game.cpp large_game/play.cpp large_game/world.cpp)
target_link_libraries(bench_resmgr PRIVATE resmgr::resmgr)
set_target_properties(bench_resmgr PROPERTIES CXX_STANDARD 20) # for designated initializers

find_package(PkgConfig QUIET)
bench_contender(std peer_std.cpp)
bench_contender(cat peer_cat.cpp)
bench_contender(ogre peer_ogre.cpp PACKAGES OGRE)
bench_contender(stb peer_stb.cpp PACKAGES stb)
if(TARGET bench_stb) # whose package has no version of its own
    find_file(BENCH_STB_HEADER stb_image.h HINTS ${BENCH_stb_INCLUDE_DIRS} REQUIRED)
    file(STRINGS ${BENCH_STB_HEADER} first_line LIMIT_COUNT 1)
    string(REGEX MATCH "[0-9]+\\.[0-9]+" stb_version "${first_line}")
    target_compile_definitions(bench_stb PRIVATE BENCH_STB_VERSION="${stb_version}")
endif()
bench_contender(physfs peer_physfs.cpp PACKAGES physfs stb)
bench_contender(jpeg peer_jpeg.cpp PACKAGES libturbojpeg)
bench_contender(bare peer_bare.cpp PACKAGES liblz4)
if(TARGET bench_bare)
    target_include_directories(bench_bare SYSTEM PRIVATE ${RESMGR_XXHASH_DIR})
endif()

find_path(ENTT_INCLUDE_DIR entt/resource/cache.hpp)
if(ENTT_INCLUDE_DIR)
    bench_contender(entt peer_entt.cpp)
    target_include_directories(bench_entt SYSTEM PRIVATE ${ENTT_INCLUDE_DIR})
endif()
