# Zip, pack and repository, written against the public source interface.
resmgr_sources(
    archive.c
    archive_any.c
    archive_source.c
    pack_mount.c
    scratch.c
    zip_mount.c
)
resmgr_module_sources(DOWNLOADS
    ON cache_record.c cache_sweep.c download.c download_body.c download_cache.c http.c lines.c publish.c publish_plan.c
       publish_spelling.c repository_driver.c repository_fetch.c repository_index.c repository_list.c repository_mount.c
       repository_open.c site_index.c url.c
    OFF repository_off.c)
resmgr_module_sources(ZIP ON zip_end.c zip_file.c zip_index.c zip_record.c zip_stream.c OFF zip_off.c)
resmgr_module_sources(PACK
    ON pack_encode.c pack_file.c pack_index.c pack_inputs.c pack_output.c pack_write.c unzstd.c
    OFF pack_off.c unzstd_off.c)
