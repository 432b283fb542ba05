# One line a program of threaded stress; ../CMakeLists.txt explains resmgr_test.
resmgr_test(test_allocators.c)
resmgr_test(test_live_editing.c)
resmgr_test(test_branch_switch.c)
resmgr_test(test_archives.c NEEDS ZIP LINK test_archives)
resmgr_test(test_downloads.c NEEDS DOWNLOADS)
resmgr_test(test_graphs.c)
resmgr_test(test_groups.c ../unit/armoury.c)
