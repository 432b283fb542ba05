# A file as its bytes.
resmgr_sources(
    blob.c
)
