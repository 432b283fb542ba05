resmgr_test(test_allocators.c)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    resmgr_test(test_large_blocks.c)
endif()
