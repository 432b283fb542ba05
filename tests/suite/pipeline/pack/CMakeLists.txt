resmgr_test(test_pack.c NEEDS ZIP PACK LINK test_archives)
resmgr_test(test_pack_inputs.c NEEDS ZIP PACK LINK test_archives)
resmgr_test(test_pack_memory.c NEEDS ZIP PACK LINK test_archives)
resmgr_test(test_pack_textures.c NEEDS PACK LINK test_samples)
