# HTTP requests through libcurl, and URLs.
resmgr_module_sources(DOWNLOADS
    ON http.c
       response.c
       url.c)
