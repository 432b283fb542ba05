# UTF-8 text.
resmgr_sources(
    encoding.c
    text.c
)
