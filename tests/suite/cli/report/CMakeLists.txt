resmgr_tool_test(test_report_tool.c)
