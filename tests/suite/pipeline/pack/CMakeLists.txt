resmgr_test(test_pack.c NEEDS ZIP PACK LINK test_archives)
