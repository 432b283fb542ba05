resmgr_test(test_manifest_parse.c NEEDS XML)
resmgr_test(test_manifest_load.c NEEDS XML)
resmgr_test(test_virtual_resources.c NEEDS XML)
