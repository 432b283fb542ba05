resmgr_test(test_cook_rules.c NEEDS ZIP PACK LINK test_archives)
resmgr_test(test_cook_cache.c NEEDS ZIP PACK LINK test_archives)
resmgr_test(test_cooked_mount.c NEEDS ZIP PACK LINK test_archives)
resmgr_tool_test(test_cook_tool.c NEEDS ZIP PACK LINK test_archives)
