# The shared library, resmgr::shared. It is linked from the archive's own objects, and exports only the public API.

add_library(resmgr_shared SHARED $<TARGET_OBJECTS:resmgr>)
add_library(resmgr::shared ALIAS resmgr_shared)
get_target_property(libraries resmgr LINK_LIBRARIES)
if(libraries)
    target_link_libraries(resmgr_shared PRIVATE ${libraries})
endif()
target_compile_features(resmgr_shared PUBLIC c_std_11)
target_include_directories(resmgr_shared PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(resmgr_shared PROPERTIES
    OUTPUT_NAME resmgr EXPORT_NAME shared LINKER_LANGUAGE C
    VERSION ${RESMGR_SOVERSION}.${PROJECT_VERSION_MINOR}.${PROJECT_VERSION_PATCH} SOVERSION ${RESMGR_SOVERSION})

if(WIN32)
    # A module definition file has no wildcards, so it lists what the headers declare.
    file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/resmgr/*.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
    set(exports "EXPORTS\n")
    foreach(header IN LISTS headers)
        file(STRINGS ${header} declarations REGEX "^[a-z][A-Za-z0-9_ ]*[ *]rm_[a-z0-9_]+\\(")
        foreach(declaration IN LISTS declarations)
            if(NOT declaration MATCHES "^(static|typedef) " AND declaration MATCHES "[ *](rm_[a-z0-9_]+)\\(")
                string(APPEND exports "    ${CMAKE_MATCH_1}\n")
            endif()
        endforeach()
    endforeach()
    file(CONFIGURE OUTPUT resmgr.def CONTENT "${exports}")
    target_sources(resmgr_shared PRIVATE ${PROJECT_BINARY_DIR}/resmgr.def)
    if(MSVC)
        set_target_properties(resmgr_shared PROPERTIES ARCHIVE_OUTPUT_NAME resmgr_import) # resmgr.lib is the archive
    endif()
elseif(APPLE)
    target_link_options(resmgr_shared PRIVATE "LINKER:-exported_symbol,_rm_*")
else()
    file(CONFIGURE OUTPUT resmgr.map CONTENT "{ global: rm_*; local: *; };\n")
    target_link_options(resmgr_shared PRIVATE
        "LINKER:--version-script=${PROJECT_BINARY_DIR}/resmgr.map" LINKER:-Bsymbolic-functions)
endif()
