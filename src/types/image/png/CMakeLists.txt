# The PNG decoder. The chunks are read in every build, for the orientation.
resmgr_sources(png_chunks.c)
resmgr_module_sources(FAST_PNG ON png_decode.c png_filter.c png_inflate.c)
