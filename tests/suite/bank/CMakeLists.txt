resmgr_test(test_banks.c ${support}/armoury.c)
resmgr_test(test_group_progress.c ${support}/armoury.c)
resmgr_test(test_saved_banks.c ${support}/armoury.c)
resmgr_test(test_failed_calls.c)
