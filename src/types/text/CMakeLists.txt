# UTF-8 text.
resmgr_sources(
    decode.c
    text.c
)
