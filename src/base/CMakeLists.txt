# The platform, errors, the log and containers.
resmgr_sources(
    alloc.c
    array.c
    error.c
    file.c
    file_posix.c
    log.c
    log_sink.c
    map.c
    pages.c
    reader.c
    terminal.c
    text.c
    thread_posix.c
    version.c
    writer.c
    heap.c
)
if(CMAKE_SYSTEM_NAME MATCHES "Linux|Android")
    resmgr_sources(notify_inotify.c)
else()
    resmgr_sources(notify_none.c)
endif()
resmgr_module_sources(SHA256 ON sha256.c OFF sha256_off.c)
