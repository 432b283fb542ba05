# CMake allows @rpath only if sw_vers gives it a version of macOS, and there is no sw_vers on other systems.
set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
