# The flight, and the generator that makes its world in the build tree.

find_package(SDL2 2.0.18 CONFIG QUIET)
find_package(OpenGL QUIET)
find_package(TinyGLTF CONFIG QUIET)
resmgr_modules_on(has_modules FAST_PNG PACK)
if(NOT TARGET SDL2::SDL2 OR NOT TARGET OpenGL::GL OR NOT TARGET TinyGLTF::TinyGLTF OR NOT has_modules OR CMAKE_CROSSCOMPILING)
    message(STATUS "The flight is not built: it needs libsdl2-dev, libgl-dev, libtinygltf-dev, PNG, packs and a native build")
    return()
endif()
enable_language(CXX)
set(math $<$<NOT:$<BOOL:${MSVC}>>:m>)

# All but main.c, which the checks and the benchmark in tests/tools/flight use too.
add_library(flight_parts STATIC EXCLUDE_FROM_ALL
    assets/assets.c assets/gl.c assets/gltf.cpp assets/gltf_mesh.cpp assets/model.c assets/shader.c assets/texture.c
    overlay.c window.c world.c)
resmgr_warnings(flight_parts)
target_compile_features(flight_parts PRIVATE cxx_std_17)
target_include_directories(flight_parts PUBLIC .)
target_include_directories(flight_parts SYSTEM PRIVATE ${RESMGR_STB_DIR})
target_link_libraries(flight_parts PUBLIC resmgr::resmgr SDL2::SDL2 OpenGL::GL ${math} PRIVATE TinyGLTF::TinyGLTF)

add_executable(flight_make_world EXCLUDE_FROM_ALL make_world.c)
resmgr_warnings(flight_make_world)
target_include_directories(flight_make_world SYSTEM PRIVATE ${RESMGR_STB_DIR})
target_compile_options(flight_make_world PRIVATE $<$<NOT:$<BOOL:${MSVC}>>:-O2>) # it paints 64 million pixels
target_link_libraries(flight_make_world PRIVATE ${math})

set(world ${CMAKE_CURRENT_BINARY_DIR}/world)
add_custom_command(OUTPUT world.made DEPENDS flight_make_world COMMENT "Making the flight's world" VERBATIM
    COMMAND ${CMAKE_COMMAND} -E make_directory ${world}/land
    COMMAND ${CMAKE_COMMAND} -E chdir ${world} $<TARGET_FILE:flight_make_world>
    COMMAND ${CMAKE_COMMAND} -E touch world.made)
add_custom_target(flight_world DEPENDS world.made)
foreach(shader model overlay sky view)
    configure_file(shaders/${shader}.glsl ${world}/shaders/${shader}.glsl COPYONLY)
endforeach()
target_compile_definitions(flight_parts INTERFACE WORLD_FOLDER="${world}"
    RULES_FILE="${CMAKE_CURRENT_SOURCE_DIR}/flight.rules" CACHE_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/cache")

add_executable(flight EXCLUDE_FROM_ALL main.c)
resmgr_warnings(flight)
target_link_libraries(flight PRIVATE $<TARGET_NAME_IF_EXISTS:SDL2::SDL2main> flight_parts)
add_dependencies(flight flight_world)
