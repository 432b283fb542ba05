# Makes the target `sdl` from SDL's sources, with the configuration for Emscripten that they include. Where Emscripten
# can build its own ports, which Debian's can't, -sUSE_SDL=2 does the same.
include(FetchContent)
FetchContent_Declare(sdl GIT_REPOSITORY https://github.com/libsdl-org/SDL.git GIT_TAG release-2.26.5 GIT_SHALLOW TRUE
    SOURCE_SUBDIR sources-only) # its own CMake files would spend minutes on checks of the platform
FetchContent_MakeAvailable(sdl)

set(globs . atomic audio audio/disk audio/dummy cpuinfo events file joystick render render/opengles2 render/software
    sensor sensor/dummy stdlib thread thread/pthread timer timer/unix video video/yuv2rgb loadso/dlopen
    audio/emscripten joystick/emscripten video/emscripten)
list(TRANSFORM globs REPLACE ".+" "${sdl_SOURCE_DIR}/src/\\0/*.c")
file(GLOB sources ${globs})
add_library(sdl STATIC ${sources})
target_include_directories(sdl SYSTEM PUBLIC ${sdl_SOURCE_DIR}/include)
target_compile_options(sdl PRIVATE -w)
# Its inline JavaScript calls these, which the linker can't see. They are in a file, since CMake would mangle each $.
file(WRITE ${PROJECT_BINARY_DIR}/sdl-needs.json [=[["$autoResumeAudioContext", "$dynCall"]]=])
target_link_options(sdl INTERFACE -sDEFAULT_LIBRARY_FUNCS_TO_INCLUDE=@${PROJECT_BINARY_DIR}/sdl-needs.json)
