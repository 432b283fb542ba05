# The ready-made types, written against the public loader interface.
resmgr_sources(
    blob.c
    canvas.c
    encoding.c
    image.c
    image_cooked.c
    image_deflate.c
    image_formats.c
    image_guard_gif.c
    image_guard_png.c
    image_guards.c
    image_pnm.c
    image_stb.c
    pixels.c
    png_chunks.c
    ready_made.c
    sound.c
    sound_decoder.c
    sound_stream.c
    sound_wav.c
    text.c
)

# XML resources, moviepacks and the catalog. Only the parser needs Expat.
resmgr_sources(
    catalog_create.c
    catalog_folder.c
    catalog_install.c
    catalog_list.c
    catalog_lock.c
    catalog_needs.c
    catalog_package.c
    catalog_record.c
    catalog_staging.c
    catalog_uninstall.c
    manifest_load.c
    manifest_names.c
    manifest_read.c
    manifest_stream.c
    manifest_write.c
    moviepack.c
    xml_query.c
    xml_tree.c
)
resmgr_module_sources(XML ON xml_expat.c xml_parse.c OFF xml_parse_off.c)
resmgr_module_sources(FAST_PNG ON png_decode.c png_filter.c OFF png_off.c)
resmgr_module_sources(VORBIS ON sound_vorbis.c sound_vorbis_guard.c OFF sound_vorbis_off.c)
