resmgr_test(test_catalog.c NEEDS XML)
resmgr_test(test_catalog_downloads.c NEEDS XML DOWNLOADS)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux") # for the linker's --wrap
    resmgr_test(test_catalog_kill.c NEEDS XML LINK -Wl,--wrap=rename,--wrap=rmi_sleep_us)
endif()
resmgr_tool_test(test_catalog_tool.c NEEDS XML ZIP PACK LINK test_archives)
