# Zip, pack and repository, written against the public source interface.
resmgr_sources(
)
resmgr_module_sources(DOWNLOADS
    ON cache_record.c cache_sweep.c download.c download_body.c download_cache.c http.c lines.c publish.c publish_plan.c
       repository_driver.c repository_index.c repository_list.c repository_mount.c repository_open.c site_index.c url.c
    OFF repository_off.c)
