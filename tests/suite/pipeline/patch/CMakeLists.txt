resmgr_test(test_patch.c NEEDS PACK)
resmgr_tool_test(test_patch_tool.c NEEDS PACK)
