resmgr_test(test_publish.c NEEDS DOWNLOADS XML)
resmgr_tool_test(test_publish_tool.c NEEDS DOWNLOADS)
resmgr_test(test_publish_safety.c NEEDS DOWNLOADS XML)
