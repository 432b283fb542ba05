# Errors, the log, containers, text and byte readers.
resmgr_sources(
    alloc.c
    array.c
    big_map.c
    error.c
    glob_match.c
    hash.c
    heap.c
    json.c
    log.c
    log_sink.c
    map.c
    nearest.c
    reader.c
    text.c
    version.c
    writer.c
    wrong_content.c
)
resmgr_module_sources(SHA256 ON sha256.c OFF sha256_off.c)
resmgr_module_sources(UNICODE ON compose.c OFF compose_off.c)
add_subdirectory(os)

# The core needs utf8proc, yet a program that uses only the core must link nothing but the C library. So utf8proc's one
# object file is copied from its static library into ours.
if(RESMGR_UNICODE)
    target_compile_definitions(resmgr PRIVATE UTF8PROC_STATIC)
    if(MSVC)
        set_property(TARGET resmgr APPEND PROPERTY STATIC_LIBRARY_OPTIONS ${RESMGR_UTF8PROC_LIBRARY})
    else()
        set(folder ${CMAKE_CURRENT_BINARY_DIR}/utf8proc)
        file(MAKE_DIRECTORY ${folder})
        execute_process(COMMAND ${CMAKE_AR} x ${RESMGR_UTF8PROC_LIBRARY} WORKING_DIRECTORY ${folder}
            COMMAND_ERROR_IS_FATAL ANY)
        file(GLOB objects ${folder}/*.o ${folder}/*.obj)
        target_sources(resmgr PRIVATE ${objects})
        set_property(TARGET resmgr PROPERTY RESMGR_COPIED_OBJECTS ${objects})
        # Renamed, so that a host can link a utf8proc of its own.
        if(CMAKE_OBJCOPY AND NOT APPLE)
            execute_process(COMMAND ${CMAKE_NM} --extern-only --defined-only ${objects} OUTPUT_VARIABLE symbols)
            string(REGEX MATCHALL " _?utf8proc_[A-Za-z0-9_]+" symbols "${symbols}")
            list(TRANSFORM symbols REPLACE " (_?)(.+)" "--redefine-sym=\\1\\2=\\1rmi_\\2")
            execute_process(COMMAND ${CMAKE_OBJCOPY} ${symbols} ${objects} COMMAND_ERROR_IS_FATAL ANY)
            set_property(SOURCE compose.c TARGET_DIRECTORY resmgr APPEND PROPERTY COMPILE_DEFINITIONS
                utf8proc_decompose=rmi_utf8proc_decompose utf8proc_reencode=rmi_utf8proc_reencode)
        endif()
    endif()
endif()
