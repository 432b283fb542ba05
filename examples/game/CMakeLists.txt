# Lantern Isles, and the generator that makes its assets in the build tree.

find_package(SDL2 2.0.18 CONFIG QUIET)
if(NOT TARGET SDL2::SDL2 OR NOT RESMGR_XML OR CMAKE_CROSSCOMPILING)
    message(STATUS "The game is not built: it needs SDL2 2.0.18 (libsdl2-dev), RESMGR_XML and a native build")
    return()
endif()
set(math $<$<NOT:$<BOOL:${MSVC}>>:m>)

add_executable(lantern_isles_art
    art/main.c art/canvas.c art/figures.c art/music.c art/noise.c art/scenery.c art/terrain.c)
resmgr_warnings(lantern_isles_art)
target_include_directories(lantern_isles_art SYSTEM PRIVATE ${RESMGR_STB_DIR})
target_link_libraries(lantern_isles_art PRIVATE ${math})

set(assets ${CMAKE_CURRENT_BINARY_DIR}/assets)
set(folders common near far seasons summer autumn winter)
list(TRANSFORM folders PREPEND ${assets}/)
add_custom_command(OUTPUT ${assets}/.made DEPENDS lantern_isles_art COMMENT "Making the game's assets" VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folders}
    COMMAND ${CMAKE_COMMAND} -E chdir ${assets} $<TARGET_FILE:lantern_isles_art>
    COMMAND ${CMAKE_COMMAND} -E touch ${assets}/.made)

resmgr_program(lantern_isles main.c audio.c overlay.c scene.c types.c world.c ${assets}/.made)
target_compile_definitions(lantern_isles PRIVATE ASSET_FOLDER="${assets}")
target_link_libraries(lantern_isles PRIVATE $<TARGET_NAME_IF_EXISTS:SDL2::SDL2main> SDL2::SDL2 ${math})
