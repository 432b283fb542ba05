# The pack writer.
resmgr_module_sources(PACK
    ON pack_budget.c
       pack_encode.c
       pack_inputs.c
       pack_output.c
       pack_write.c
    OFF pack_write_off.c)
