# The libFuzzer targets, built with -DCMAKE_C_COMPILER=clang -DRESMGR_FUZZ=ON. `tests/run fuzz [SECONDS] [NAME...]`
# builds and runs them. One fuzz_NAME.c, which includes "fuzz.h", is one target, through one line below:
#
#     resmgr_fuzzer(fuzz_zip.c [MORE_FILE...] [NEEDS MODULE...] [LINK LIBRARY...] [SEEDS FILE_OR_FOLDER...])
#
# A target starts from the inputs that its own fuzz_make_seeds makes (see fuzz.h), from SEEDS, which are named from the
# project's root, and from corpus/NAME.tar.xz. An ASan build without RESMGR_FUZZ replays those, as a test.

set(RESMGR_FUZZ_SECONDS 20 CACHE STRING "How long CTest runs each fuzz target")

add_custom_target(fuzzers)

function(resmgr_fuzzer source)
    cmake_parse_arguments(PARSE_ARGV 1 fuzzer "" "" "NEEDS;LINK;SEEDS")
    resmgr_modules_on(possible ${fuzzer_NEEDS})
    if(NOT possible)
        return()
    endif()
    cmake_path(GET source STEM name)
    set(corpus ${CMAKE_CURRENT_BINARY_DIR}/corpus/${name})
    file(MAKE_DIRECTORY ${corpus})
    foreach(seed IN LISTS fuzzer_SEEDS)
        file(COPY ${PROJECT_SOURCE_DIR}/${seed} DESTINATION ${corpus})
    endforeach()
    string(REPLACE fuzz_ ${CMAKE_CURRENT_SOURCE_DIR}/corpus/ kept ${name}.tar.xz)
    if(EXISTS ${kept})
        file(ARCHIVE_EXTRACT INPUT ${kept} DESTINATION ${corpus})
    endif()

    add_executable(${name} ${source} seeds.c ${fuzzer_UNPARSED_ARGUMENTS})
    resmgr_internal(${name})
    target_compile_definitions(${name} PRIVATE FUZZ_CORPUS="${corpus}")
    target_link_libraries(${name} PRIVATE resmgr::resmgr ${fuzzer_LINK})
    add_dependencies(fuzzers ${name})
    if(RESMGR_FUZZ)
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
        add_test(NAME ${name}
            COMMAND ${name} ${corpus} -max_total_time=${RESMGR_FUZZ_SECONDS} -timeout=25 -print_final_stats=1)
    else()
        target_sources(${name} PRIVATE replay.c)
        add_dependencies(suite ${name})
        add_test(NAME ${name} COMMAND ${name})
    endif()
    set_tests_properties(${name} PROPERTIES LABELS fuzz)
endfunction()

resmgr_fuzzer(fuzz_name.c)
resmgr_fuzzer(fuzz_serial.c)
resmgr_fuzzer(fuzz_records.c NEEDS DOWNLOADS)
resmgr_fuzzer(fuzz_install_record.c SEEDS tests/formats/brought-1.txt tests/formats/brought-2.txt)
resmgr_fuzzer(fuzz_http.c NEEDS DOWNLOADS)
resmgr_fuzzer(fuzz_site_index.c NEEDS DOWNLOADS SEEDS tests/formats/repository-index-1.txt)
resmgr_fuzzer(fuzz_manifest.c NEEDS XML SEEDS tests/formats/preferences-1.xml
    tests/formats/manifest-1/Ann/maps/pit-1.2.level.xml tests/formats/manifest-1/Bob/plain-1.moviepack.xml)

include(../support/Samples.cmake)
resmgr_fuzzer(fuzz_text.c)
resmgr_fuzzer(fuzz_png.c NEEDS FAST_PNG LINK test_samples SEEDS examples/assets/sprites)
resmgr_fuzzer(fuzz_image.c LINK test_samples SEEDS examples/assets/sprites examples/assets/tiles)
resmgr_fuzzer(fuzz_cooked_image.c LINK test_samples)
include(../support/EncodedSounds.cmake)
if(TARGET test_encoded_sounds)
    resmgr_fuzzer(fuzz_wav.c sound_check.c LINK test_encoded_sounds)
    resmgr_fuzzer(fuzz_vorbis.c sound_check.c NEEDS VORBIS LINK test_encoded_sounds)
    resmgr_fuzzer(fuzz_opus.c sound_check.c NEEDS OPUS LINK test_encoded_sounds)
    resmgr_fuzzer(fuzz_flac.c sound_check.c NEEDS FLAC LINK test_encoded_sounds)
    resmgr_fuzzer(fuzz_mp3.c sound_check.c NEEDS MP3 LINK test_encoded_sounds)
endif()
resmgr_fuzzer(fuzz_pack.c archive_walk.c NEEDS PACK SEEDS tests/formats/pack-v1.rmpak)
resmgr_fuzzer(fuzz_zip.c archive_walk.c ../support/zip_builder.c NEEDS ZIP PACK LINK resmgr::z resmgr::zstd)
resmgr_fuzzer(fuzz_report_input.c ../../src/cli/report/report_input.c SEEDS tests/formats/snapshot-1.json tests/formats/trace-1.json)
resmgr_fuzzer(fuzz_saved_bank.c SEEDS tests/formats/saved-bank-1.rmbank)
