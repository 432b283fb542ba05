# One line a test program; ../CMakeLists.txt explains resmgr_test.
resmgr_test(test_support_helpers.c)
resmgr_test(test_version.c)
