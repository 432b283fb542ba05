resmgr_test(test_inspect.c)
resmgr_test(test_trace.c)
resmgr_test(test_tracked_references.c)
