# What writes content.
resmgr_sources(
    inputs.c
    unshipped.c
)
add_subdirectory(cook)
add_subdirectory(pack)
add_subdirectory(patch)
add_subdirectory(publish)
add_subdirectory(catalog)
