# Errors, the log, containers, text and byte readers.
resmgr_sources(
    alloc.c
    array.c
    big_map.c
    error.c
    hash.c
    heap.c
    json.c
    lines.c
    log.c
    log_sink.c
    map.c
    reader.c
    text.c
    version.c
    writer.c
    wrong_content.c
)
resmgr_module_sources(SHA256 ON sha256.c OFF sha256_off.c)
add_subdirectory(os)
