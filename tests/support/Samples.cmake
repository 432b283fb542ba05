# test_samples: the files that samples.h makes. It needs no cmocka, so that the fuzz targets can use it too.
if(TARGET test_samples)
    return()
endif()

add_library(test_samples STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/reference_stb.c
    ${CMAKE_CURRENT_LIST_DIR}/sample_images.c ${CMAKE_CURRENT_LIST_DIR}/sample_sounds.c)
resmgr_internal(test_samples)
target_include_directories(test_samples PUBLIC ${CMAKE_CURRENT_LIST_DIR})
target_include_directories(test_samples SYSTEM PRIVATE ${RESMGR_STB_DIR})
target_link_libraries(test_samples PUBLIC resmgr::resmgr $<$<NOT:$<BOOL:${WIN32}>>:m>)
if(RESMGR_SANITIZE) # stb_image_write shifts into the sign bit, and the reference is not what is being tested
    target_compile_options(test_samples PRIVATE -fno-sanitize=all)
endif()

find_library(VORBISENC_LIBRARY vorbisenc)
if(RESMGR_VORBIS AND (VORBISENC_LIBRARY OR TARGET resmgr_vorbis)) # a fetched libvorbis has the encoder in it
    target_link_libraries(test_samples PRIVATE $<$<NOT:$<TARGET_EXISTS:resmgr_vorbis>>:${VORBISENC_LIBRARY}>
        resmgr::vorbis resmgr::ogg)
    target_compile_definitions(test_samples PUBLIC HAS_VORBIS_ENCODER=1)
else()
    target_compile_definitions(test_samples PUBLIC HAS_VORBIS_ENCODER=0)
endif()
