# The kinds of mount, one a folder, written against the public source interface.
resmgr_sources(
    archive_any.c archive_reader.c
)
add_subdirectory(archive)
add_subdirectory(zip)
add_subdirectory(pack)
add_subdirectory(http)
add_subdirectory(repository)
