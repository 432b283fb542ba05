resmgr_tool_test(test_tool.c NEEDS ZIP PACK LINK test_archives)
resmgr_tool_test(test_tool_defaults.c NEEDS ZIP PACK LINK test_archives)
