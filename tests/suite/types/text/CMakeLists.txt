resmgr_test(test_text_type.c LINK test_samples)
