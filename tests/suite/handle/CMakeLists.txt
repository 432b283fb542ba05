resmgr_test(test_handles.c)
