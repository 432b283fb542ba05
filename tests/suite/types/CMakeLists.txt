resmgr_test(test_builtin_types.c)
resmgr_test(test_wrong_content.c)
resmgr_test(test_media_copies.c LINK test_samples)
resmgr_test(test_game_media.c NEEDS VORBIS LINK test_samples)
if(TEST game_media) # too slow under the sanitizers, which pick their tests by label
    set_tests_properties(game_media PROPERTIES LABELS games)
endif()
