# A toolchain file: clang-cl and lld-link on Linux. Microsoft's SDK can't be redistributed, so this takes Wine's headers
# and import libraries of the Universal CRT and Win32, from Debian's libwine-dev. The folder sdk adds what they lack.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
file(GLOB llvm /usr/lib/llvm-*/bin)
find_program(CMAKE_C_COMPILER clang-cl HINTS ${llvm} REQUIRED)
set(CMAKE_MSVC_RUNTIME_LIBRARY "")

set(wine /usr/include/wine/wine)
# Wine's winnt.h defines a function that clang has built in. From version 19.25 on, thread-local variables need a part of
# Microsoft's runtime that Wine lacks.
set(CMAKE_C_FLAGS_INIT "--target=x86_64-pc-windows-msvc -fms-compatibility-version=19.24 /Zl /GS- -D_UCRT -D_DLL \
    -D_InterlockedCompareExchange128=wine_compare_exchange -imsvc ${CMAKE_CURRENT_LIST_DIR}/sdk \
    -imsvc ${wine}/msvcrt -imsvc ${wine}/windows")

# Wine's libraries lack the directory of thread-local variables, and MinGW-w64's have it. They also serve the modules'
# libraries that MinGW-w64 has built.
execute_process(COMMAND x86_64-w64-mingw32-gcc -print-libgcc-file-name OUTPUT_VARIABLE gcc OUTPUT_STRIP_TRAILING_WHITESPACE)
set(mingw /usr/x86_64-w64-mingw32/lib)
set(link "/manifest:no /nodefaultlib /libpath:/usr/lib/x86_64-linux-gnu/wine/x86_64-windows libucrtbase.a libwinecrt0.a \
    libkernel32.a libadvapi32.a libshell32.a libntdll.a ${mingw}/libmingw32.a ${mingw}/libmingwex.a ${gcc} ${mingw}/libucrtbase.a")
set(CMAKE_EXE_LINKER_FLAGS_INIT ${link})
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${link} /entry:DllMainCRTStartup")
set(CMAKE_MODULE_LINKER_FLAGS_INIT ${CMAKE_SHARED_LINKER_FLAGS_INIT})
set(CMAKE_C_STANDARD_LIBRARIES "" CACHE STRING "")

set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
