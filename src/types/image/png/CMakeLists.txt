# The PNG decoder.
resmgr_sources(png_chunks.c png_decode.c png_filter.c png_filter_avx2.c png_inflate.c)
resmgr_module_sources(FAST_PNG ON png_inflater_fast.c OFF png_inflater_plain.c)
