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
resmgr_module_sources(SHA256 ON psa.c sha256.c OFF sha256_off.c)
resmgr_module_sources(UNICODE ON compose.c OFF compose_off.c)
add_subdirectory(os)
