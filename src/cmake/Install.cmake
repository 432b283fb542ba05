# Installs the libraries, the headers, the CMake package and resmgr.pc. The installed tree can be moved.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/resmgr)

install(TARGETS resmgr EXPORT resmgr)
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
file(RELATIVE_PATH to_programs ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/resmgr ${CMAKE_INSTALL_FULL_BINDIR})
configure_file(src/cmake/resmgrConfig.cmake.in resmgrConfig.cmake @ONLY)
# A project that asks for 1.0 keeps building.
write_basic_package_version_file(resmgrConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT resmgr NAMESPACE resmgr:: FILE resmgrTargets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/resmgrConfig.cmake ${PROJECT_BINARY_DIR}/resmgrConfigVersion.cmake
    src/cmake/AddPack.cmake src/cmake/Libraries.cmake DESTINATION ${package_folder})

# The libraries go in Libs.private. Requires.private would make --static pull in everything that libcurl links.
set(private_flags "")
foreach(library IN LISTS RESMGR_LIBRARIES)
    get_target_property(path resmgr::${library} IMPORTED_LOCATION)
    cmake_path(GET path PARENT_PATH folder)
    cmake_path(GET path FILENAME name)
    string(REGEX REPLACE "^(lib)?(.+)\\.(so[.0-9]*|dylib|tbd|a|lib)$" "\\2" name ${name})
    string(REGEX REPLACE "\\.dll$" "" name ${name})
    if(NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
        list(APPEND private_flags -L${folder})
    endif()
    list(APPEND private_flags -l${name})
endforeach()
if(TARGET Threads::Threads)
    list(APPEND private_flags -lpthread -lm)
endif()
list(REMOVE_DUPLICATES private_flags)
list(JOIN private_flags " " private_flags)

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(src/cmake/resmgr.pc.in resmgr.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/resmgr.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
