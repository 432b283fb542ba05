# The platform, errors, the log and containers.
resmgr_sources(
    alloc.c
    array.c
    error.c
    file.c
    log.c
    log_sink.c
    map.c
    pages.c
    reader.c
    terminal.c
    text.c
    version.c
    writer.c
    heap.c
)
if(WIN32)
    resmgr_sources(file_win32.c file_write_win32.c notify_win32.c thread_win32.c win32.c)
elseif(CMAKE_SYSTEM_NAME MATCHES "Linux|Android")
    resmgr_sources(file_posix.c file_write_posix.c notify_inotify.c thread_posix.c)
else()
    resmgr_sources(file_posix.c file_write_posix.c notify_none.c thread_posix.c)
endif()
resmgr_module_sources(SHA256 ON sha256.c OFF sha256_off.c)
