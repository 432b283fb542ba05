# Installs the libraries, the headers, the CMake package and resmgr.pc. The installed tree can be moved.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/resmgr)

get_property(built TARGET resmgr PROPERTY RESMGR_BUILT_LIBRARIES)
install(TARGETS resmgr ${built} EXPORT resmgr)
if(RESMGR_SHARED)
    install(TARGETS resmgr_shared EXPORT resmgr)
endif()
install(DIRECTORY include/resmgr TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(modules_on "")
foreach(module IN LISTS RESMGR_MODULES)
    if(RESMGR_${module})
        list(APPEND modules_on ${module})
    endif()
endforeach()
get_property(found_libraries TARGET resmgr PROPERTY RESMGR_FOUND_LIBRARIES)
get_property(mbedtls_version TARGET resmgr PROPERTY RESMGR_VERSION_OF_mbedcrypto)
string(REGEX MATCH "^[0-9]+" mbedtls_major "${mbedtls_version}")
file(RELATIVE_PATH to_programs ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/resmgr ${CMAKE_INSTALL_FULL_BINDIR})
configure_file(src/cmake/resmgrConfig.cmake.in resmgrConfig.cmake @ONLY)
# A project that asks for 1.0 keeps building.
write_basic_package_version_file(resmgrConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT resmgr NAMESPACE resmgr:: FILE resmgrTargets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/resmgrConfig.cmake ${PROJECT_BINARY_DIR}/resmgrConfigVersion.cmake
    src/cmake/AddPack.cmake src/cmake/Find.cmake src/cmake/Libraries.cmake DESTINATION ${package_folder})

include(${CMAKE_CURRENT_LIST_DIR}/PkgConfig.cmake)
