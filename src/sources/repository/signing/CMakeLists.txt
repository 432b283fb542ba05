# Keys, and the signature of an index.
resmgr_module_sources(DOWNLOADS
    ON ecdsa.c
       index_signature.c
       pem_keys.c)
