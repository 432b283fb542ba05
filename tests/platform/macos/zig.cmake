# A toolchain file: macOS 11 or later, with `zig cc`. Set CMAKE_SYSTEM_PROCESSOR to x86_64 or arm64.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 20.0) # the kernel of macOS 11
set(CMAKE_USER_MAKE_RULES_OVERRIDE ${CMAKE_CURRENT_LIST_DIR}/rpath.cmake)
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_SYSTEM_PROCESSOR)
string(REPLACE arm64 aarch64 zig_processor ${CMAKE_SYSTEM_PROCESSOR})
set(CMAKE_C_COMPILER zig cc -target ${zig_processor}-macos.11.0)
set(CMAKE_C_FLAGS_INIT "-g0 -fno-sanitize=undefined") # zig cc would add both
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L\"${CMAKE_CURRENT_LIST_DIR}\"") # for libiconv.tbd
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${CMAKE_EXE_LINKER_FLAGS_INIT})
find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib REQUIRED)
find_program(CMAKE_INSTALL_NAME_TOOL NAMES llvm-install-name-tool llvm-install-name-tool-14 REQUIRED)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
