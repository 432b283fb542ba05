# The options that choose what is built and how. Modules.cmake has those of the optional modules.

include(CMakeDependentOption)
cmake_dependent_option(RESMGR_SHARED "Build the shared library beside the archive" ${PROJECT_IS_TOP_LEVEL}
    "NOT EMSCRIPTEN" OFF)
option(RESMGR_TOOL "Build the resmgr command" ${PROJECT_IS_TOP_LEVEL})
option(RESMGR_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(RESMGR_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(RESMGR_WERROR "Treat warnings as errors" OFF)
option(RESMGR_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
set(RESMGR_SANITIZE "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL)
    option(BUILD_TESTING "Build the tests, if cmocka is installed" ON)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
        set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel" FORCE)
    endif()
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

if(RESMGR_FUZZ)
    if(NOT CMAKE_C_COMPILER_ID MATCHES "Clang")
        message(FATAL_ERROR "RESMGR_FUZZ needs clang: configure a new folder with -DCMAKE_C_COMPILER=clang")
    endif()
    if(NOT RESMGR_SANITIZE)
        set(RESMGR_SANITIZE address,undefined)
    endif()
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

if(RESMGR_SANITIZE)
    add_compile_options(-fsanitize=${RESMGR_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${RESMGR_SANITIZE})
endif()
