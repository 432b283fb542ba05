# What sources, loaders and the tool share, written against the public API.
resmgr_sources(
    attachment.c
    mounted.c
)
