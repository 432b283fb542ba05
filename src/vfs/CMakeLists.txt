# The mount table, look-ups and streams. Each file uses only those listed before it.
resmgr_sources(
    bytes_stream.c
    names.c
    mount.c
    spellings.c
    table.c
    hints.c
    miss.c
    stream.c
    lookup.c
    list.c
    poll.c
    memory.c
    vfs.c
)
add_subdirectory(folder)
