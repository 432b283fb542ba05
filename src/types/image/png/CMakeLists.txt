# The PNG decoder.
resmgr_sources(png_chunks.c)
resmgr_module_sources(FAST_PNG
    ON png_decode.c
       png_filter.c
    OFF png_off.c)
