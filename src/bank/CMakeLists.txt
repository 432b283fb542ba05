# Banks, groups, locators and their file format.
resmgr_sources(
    bank.c
    locator.c
    member.c
    progress.c
    saved_read.c
    saved_write.c
    survivors.c
    tally.c
)
