# Lantern Isles, and the generator that makes its assets in the build tree.

find_package(SDL2 2.0.18 CONFIG QUIET)
if(NOT TARGET SDL2::SDL2 OR NOT RESMGR_XML OR CMAKE_CROSSCOMPILING)
    message(STATUS "The game is not built: it needs SDL2 2.0.18 (libsdl2-dev), RESMGR_XML and a native build")
    return()
endif()
set(math $<$<NOT:$<BOOL:${MSVC}>>:m>)

include(art/Assets.cmake)
resmgr_warnings(lantern_isles_art)
target_link_libraries(lantern_isles_art PRIVATE ${math})

resmgr_program(lantern_isles main.c audio.c overlay.c scene.c types.c world.c ${assets}/.made)
target_compile_definitions(lantern_isles PRIVATE ASSET_FOLDER="${assets}")
target_link_libraries(lantern_isles PRIVATE $<TARGET_NAME_IF_EXISTS:SDL2::SDL2main> SDL2::SDL2 ${math})
