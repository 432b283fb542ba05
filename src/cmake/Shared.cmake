# The shared library, resmgr::shared. It exports only what the headers mark with RM_API.

add_library(resmgr_shared SHARED $<TARGET_OBJECTS:resmgr> $<TARGET_PROPERTY:resmgr,RESMGR_COPIED_OBJECTS>)
if(WIN32)
    # The archive must have no dllexport in it, or each game that links it would export the API. So list the names.
    file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/resmgr/*.h)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
    set(exports "EXPORTS\n")
    foreach(header IN LISTS headers)
        file(READ ${header} text)
        string(REGEX MATCHALL "\nRM_API [^(;]+" declarations "${text}")
        foreach(declaration IN LISTS declarations)
            string(REGEX MATCH "[a-z0-9_]+$" name "${declaration}")
            string(APPEND exports "    ${name}\n")
        endforeach()
    endforeach()
    file(CONFIGURE OUTPUT exports.def CONTENT "${exports}")
    target_sources(resmgr_shared PRIVATE ${PROJECT_BINARY_DIR}/exports.def)
    if(MSVC)
        set_target_properties(resmgr_shared PROPERTIES ARCHIVE_OUTPUT_NAME resmgr_import) # resmgr.lib is the archive
    endif()
else()
    set_target_properties(resmgr PROPERTIES C_VISIBILITY_PRESET hidden)
    target_compile_definitions(resmgr PRIVATE RMI_BUILDING_SHARED)
    if(NOT APPLE)
        # Third-party code that is compiled in isn't hidden by the preset.
        file(CONFIGURE OUTPUT exports.map CONTENT "{ global: rm_*; local: *; };")
        target_link_options(resmgr_shared PRIVATE
            LINKER:-Bsymbolic-functions LINKER:--version-script=${PROJECT_BINARY_DIR}/exports.map)
    endif()
endif()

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
