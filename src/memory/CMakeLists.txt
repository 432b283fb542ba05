# The free-list and buddy allocators.
resmgr_sources(
    buddy.c
    chain.c
    free_list.c
    ledger.c
)
