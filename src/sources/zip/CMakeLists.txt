# Zip archives. The format is PKWARE's APPNOTE.TXT.
resmgr_sources(zip_mount.c)
resmgr_module_sources(ZIP
    ON zip_end.c
       zip_file.c
       zip_index.c
       zip_load.c
       zip_record.c
       zip_stream.c
    OFF zip_off.c)
