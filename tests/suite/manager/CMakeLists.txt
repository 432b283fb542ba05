resmgr_test(test_inspect.c ${support}/pieces.c)
resmgr_test(test_trace.c ${support}/pieces.c)
resmgr_test(test_tracked_references.c ${support}/pieces.c)
