# Builds the generator, and runs it in the folder ${assets}. What needs the assets depends on ${assets}/.made.
set(sources main.c canvas.c figures.c music.c noise.c scenery.c terrain.c)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
add_executable(lantern_isles_art ${sources})
target_include_directories(lantern_isles_art SYSTEM PRIVATE ${RESMGR_STB_DIR})

set(assets ${CMAKE_CURRENT_BINARY_DIR}/assets)
set(folders common near far seasons summer autumn winter)
file(MAKE_DIRECTORY ${assets})
add_custom_command(OUTPUT ${assets}/.made DEPENDS lantern_isles_art COMMENT "Making the game's assets" VERBATIM
    WORKING_DIRECTORY ${assets}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folders}
    COMMAND lantern_isles_art
    COMMAND ${CMAKE_COMMAND} -E touch .made)
