# The mount table, look-ups and streams.
resmgr_sources(
    hints.c
    list.c
    lookup.c
    memory.c
    names.c
    poll.c
    stream.c
    table.c
)
add_subdirectory(folder)
