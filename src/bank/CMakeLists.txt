# Banks, groups, locators and their file format.
resmgr_sources(
)
