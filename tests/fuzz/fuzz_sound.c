/* WAV, and Ogg with libvorbisfile behind its guards. A sound that loads whole also streams, and a seek in a WAV gives
 * the same samples. An Ogg file's checksums are mended first, or no change would get past them. */
#include "one_file.h"
#include "samples.h"

#include <stdlib.h>
#include <string.h>

#define PIECE_FRAMES 16
#define MOST_CHANNELS 255

/* libvorbisfile 1.3.7 leaks a link's headers when it gives up on a damaged chain, and no call can free them. */
const char *__lsan_default_suppressions(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__lsan_default_suppressions(void)
{
    return "leak:libvorbis";
}

void fuzz_make_seeds(void)
{
    static const uint16_t formats[][2] = {{1, 8}, {1, 16}, {1, 24}, {1, 32}, {3, 32}, {3, 64}};
    static const char sizes[] = "ds64\x10\0\0\0\0\0\0\0\0\0\0\0\x08\0\0\0\0\0\0\0LIST\1\0\0\0a";
    for (size_t i = 0; i < sizeof formats / sizeof *formats * 2; i++) {
        wav_shape shape = {formats[i / 2][0], 2, formats[i / 2][1], i % 2, {sizes, i % 3 ? 0 : sizeof sizes}};
        rm_writer file = sample_wav(shape, "forty-eight bytes that make a noise of some kind", 48);
        fuzz_add_seed(file.data, file.size);
        rm_writer_free(&file);
    }
#if HAS_VORBIS_ENCODER
    for (int links = 1; links <= 2; links++) {
        rm_writer file = {0};
        for (int link = 0; link < links; link++)
            append_ogg(&file, links == 1 ? 3 : 1, 9000);
        fuzz_add_seed(file.data, file.size);
        rm_writer_free(&file);
    }
#endif
}

static void check_stream(rm_sound_stream *stream, const rm_sound *whole, bool is_ogg)
{
    int16_t piece[PIECE_FRAMES * MOST_CHANNELS];
    rm_sound info = rm_sound_info(stream);
    uint64_t start = info.frames / 2;
    size_t got = 0;
    FUZZ_CHECK(info.channels > 0 && info.channels <= MOST_CHANNELS && (!whole || whole->frames == info.frames));
    bool read = rm_sound_seek(stream, start) == RM_OK && rm_sound_read(stream, piece, PIECE_FRAMES, &got) == RM_OK;
    FUZZ_CHECK(!read || rm_sound_tell(stream) == start + got);
    /* A seek in an Ogg file goes by the positions in its pages, which may lie. */
    if (!is_ogg)
        FUZZ_CHECK(whole && read &&
                   memcmp(piece, whole->samples + start * info.channels, got * info.channels * sizeof *piece) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t *file = malloc(size ? size : 1);
    FUZZ_CHECK(file);
    memcpy(file, data, size);
    bool is_ogg = size > 0 && data[0] == 'O';
    if (is_ogg)
        mend_ogg_checksums(file, size);

    rm_manager *rm = manager_with_input(file, size);
    rm_request request = {.type = rm_register_sound(rm), .mimetype = is_ogg ? "audio/ogg" : "audio/wav"};
    const rm_sound *whole = load_input(rm, request);
    rm_sound_stream *stream = rm_sound_open(rm, "input");
    FUZZ_CHECK(stream || !whole);
    FUZZ_CHECK(is_ogg || !whole || whole->frames * whole->channels <= size);
    if (stream)
        check_stream(stream, whole, is_ogg);
    rm_destroy(rm);
    free(file);
    return 0;
}
