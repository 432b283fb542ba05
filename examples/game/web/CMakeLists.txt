# Lantern Isles for the browser: a project of its own, for Emscripten, that uses libresmgr as any host would.
cmake_minimum_required(VERSION 3.21...3.25)
project(lantern_isles_web C)

set(RESMGR_FETCH_MISSING ON CACHE BOOL "")
set(RESMGR_MODULES_DEFAULT OFF CACHE STRING "")
foreach(module ZIP FAST_PNG XML)
    set(RESMGR_${module} ON CACHE STRING "")
endforeach()

add_compile_options(-pthread) # every file of a program with threads needs it, the libraries' too
add_subdirectory(../../.. resmgr)
include(SDL.cmake)

# The generator runs under Node while building, on the real file system.
get_directory_property(RESMGR_STB_DIR DIRECTORY ../../.. DEFINITION RESMGR_STB_DIR)
include(../art/Assets.cmake)
set_target_properties(lantern_isles_art PROPERTIES COMPILE_OPTIONS "") # it has no threads
target_link_options(lantern_isles_art PRIVATE
    -sNODERAWFS=1 -sWASM_ASYNC_COMPILATION=0 -sALLOW_MEMORY_GROWTH=1 -sTOTAL_STACK=5MB -sEXIT_RUNTIME=1)
add_custom_command(OUTPUT assets.zip DEPENDS ${assets}/.made WORKING_DIRECTORY ${assets} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E tar cf ../assets.zip --format=zip ${folders})

add_executable(lantern_isles ../main.c ../audio.c ../overlay.c ../scene.c ../types.c ../world.c assets.zip)
target_compile_definitions(lantern_isles PRIVATE ASSET_FOLDER="assets.zip")
target_link_libraries(lantern_isles PRIVATE resmgr::resmgr sdl)
target_link_options(lantern_isles PRIVATE -pthread "SHELL:--preload-file assets.zip"
    -sENVIRONMENT=web,worker -sINITIAL_MEMORY=128MB -sTOTAL_STACK=1MB
    -sPTHREAD_POOL_SIZE_STRICT=0        # no pool: the workers start once main has returned to the browser
    -sALLOW_BLOCKING_ON_MAIN_THREAD=0)  # a wait on the page's thread ends the program, instead of freezing the page
set_target_properties(lantern_isles PROPERTIES RUNTIME_OUTPUT_DIRECTORY site LINK_DEPENDS ${PROJECT_BINARY_DIR}/assets.zip)
configure_file(index.html site/index.html COPYONLY)
