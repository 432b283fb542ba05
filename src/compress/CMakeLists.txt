# The decompressors of zips and packs, one file each.
resmgr_sources(deflate64.c scratch.c)
resmgr_module_sources(ZIP ON deflate.c)
resmgr_module_sources(BZIP2 ON bzip2.c)
resmgr_module_sources(LZMA ON lzma.c)
resmgr_module_sources(PACK ON zstd.c)
