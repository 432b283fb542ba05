resmgr_test(test_texture_files.c LINK test_samples)
resmgr_test(test_texture_images.c LINK test_samples)
resmgr_test(test_texture_detail.c LINK test_samples)

find_library(OSMESA_LIBRARY OSMesa)
if(OSMESA_LIBRARY AND NOT RESMGR_SANITIZE) # Mesa's own threads and leaks are not the subject
    resmgr_test(test_texture_mesa.c NEEDS FAST_PNG LINK test_samples ${OSMESA_LIBRARY})
    if(TARGET test_texture_mesa)
        target_include_directories(test_texture_mesa SYSTEM PRIVATE ${RESMGR_STB_DIR})
    endif()
endif()
