# The only code that knows the operating system.
resmgr_sources(
    file.c
    file_shared.c
    output.c
    pages.c
    processor.c
    read_ahead.c
    spelling.c
    system_allocator.c
    terminal.c
    thread_id.c
    transcode.c
    user_folders.c
    utc.c
)
if(WIN32)
    resmgr_sources(win32/process_win32.c win32/known_folders_win32.c win32/transcode_win32.c)
    resmgr_sources(win32/file_win32.c win32/file_write_win32.c win32/notify_win32.c win32/thread_win32.c win32/win32.c)
else()
    resmgr_sources(posix/process_posix.c posix/known_folders_posix.c posix/transcode_posix.c)
    resmgr_sources(posix/file_posix.c posix/file_write_posix.c posix/thread_posix.c)
    if(CMAKE_SYSTEM_NAME MATCHES "Linux|Android")
        resmgr_sources(posix/notify_inotify.c)
    else()
        resmgr_sources(notify_none.c)
    endif()
endif()
if(RESMGR_DOWNLOADS AND WIN32)
    resmgr_sources(win32/certificates_win32.c win32/proxy_win32.c)
    target_link_libraries(resmgr PRIVATE advapi32 crypt32)
elseif(RESMGR_DOWNLOADS)
    resmgr_sources(posix/network_posix.c)
endif()
if(APPLE)
    target_link_libraries(resmgr PRIVATE iconv) # elsewhere it is part of the C library
endif()
