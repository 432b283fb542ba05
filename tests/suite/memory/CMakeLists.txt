resmgr_test(test_allocators.c)
