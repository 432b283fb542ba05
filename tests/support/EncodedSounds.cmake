# test_encoded_sounds: libsndfile as an encoder and as an oracle. It needs no cmocka, so the fuzz targets use it too.
include(${CMAKE_CURRENT_LIST_DIR}/Samples.cmake)
find_library(SNDFILE_LIBRARY sndfile)
if(TARGET test_encoded_sounds OR NOT SNDFILE_LIBRARY OR NOT VORBISENC_LIBRARY)
    return()
endif()

add_library(test_encoded_sounds STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/encoded_sounds.c)
resmgr_internal(test_encoded_sounds)
target_link_libraries(test_encoded_sounds PUBLIC test_samples PRIVATE ${SNDFILE_LIBRARY})
