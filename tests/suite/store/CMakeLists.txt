resmgr_test(test_cache.c)
resmgr_test(test_rings.c)
resmgr_test(test_resources.c)
resmgr_test(test_limits.c ${support}/capped.c)
