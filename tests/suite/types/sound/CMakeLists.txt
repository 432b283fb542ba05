resmgr_test(test_sound.c LINK test_samples)
