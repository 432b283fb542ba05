# The Lua binding.
resmgr_module_sources(LUA
    ON lua_arguments.c lua_bank.c lua_bridge.c lua_files.c lua_handle.c lua_host.c lua_load.c lua_manager.c
       lua_mount.c lua_object.c lua_paths.c lua_protect.c lua_state.c lua_types.c lua_values.c lua_xml.c
    OFF lua_off.c)

# The module for `require "resmgr"`. It has the whole library in it, and takes Lua from the program that loads it.
if(RESMGR_LUA AND RESMGR_SHARED)
    add_library(resmgr_lua MODULE lua_module.c $<TARGET_OBJECTS:resmgr> $<TARGET_PROPERTY:resmgr,RESMGR_COPIED_OBJECTS>)
    resmgr_warnings(resmgr_lua)
    target_include_directories(resmgr_lua PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
    target_include_directories(resmgr_lua SYSTEM PRIVATE $<TARGET_PROPERTY:resmgr::lua,INTERFACE_INCLUDE_DIRECTORIES>)
    set_target_properties(resmgr_lua PROPERTIES
        PREFIX "" OUTPUT_NAME resmgr LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lua)
    get_target_property(libraries resmgr LINK_LIBRARIES)
    list(FILTER libraries EXCLUDE REGEX "^(resmgr::lua|::@.*)$")
    target_link_libraries(resmgr_lua PRIVATE ${libraries})
    if(WIN32) # there, a module must link Lua's DLL
        file(CONFIGURE OUTPUT module.def CONTENT "EXPORTS\n    luaopen_resmgr\n")
        target_sources(resmgr_lua PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/module.def)
        target_link_libraries(resmgr_lua PRIVATE resmgr::lua)
    elseif(APPLE)
        target_link_options(resmgr_lua PRIVATE LINKER:-undefined,dynamic_lookup LINKER:-exported_symbol,_luaopen_resmgr)
    else()
        # It stays loaded, since a state that is closed from inside a callback leaves its manager's workers running.
        file(CONFIGURE OUTPUT module.map CONTENT "{ global: luaopen_resmgr; local: *; };\n")
        target_link_options(resmgr_lua PRIVATE
            "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/module.map" LINKER:-z,nodelete)
    endif()
    if(RESMGR_INSTALL)
        set(RESMGR_LUA_INSTALL_DIR lib/lua/5.4 CACHE STRING "Where to install the Lua module")
        install(TARGETS resmgr_lua LIBRARY DESTINATION ${RESMGR_LUA_INSTALL_DIR})
    endif()
endif()
