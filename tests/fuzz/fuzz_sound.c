/* The WAV parser: a file fails both whole and as a stream, or gives the same samples both ways. */
#include "one_file.h"
#include "samples.h"

#include <string.h>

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
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size > 0 && data[0] == 'O')
        return 0;
    rm_manager *rm = manager_with_input(data, size);
    const rm_sound *whole = load_input(rm, (rm_request){.type = rm_register_sound(rm), .mimetype = "audio/wav"});
    rm_sound_stream *stream = rm_sound_open(rm, "input");
    FUZZ_CHECK(!whole == !stream);
    if (whole) {
        int16_t piece[16 * 255];
        size_t got;
        uint64_t start = whole->frames / 2;
        FUZZ_CHECK(whole->frames * whole->channels <= size && rm_sound_info(stream).frames == whole->frames);
        FUZZ_CHECK(rm_sound_seek(stream, start) == RM_OK && rm_sound_read(stream, piece, 16, &got) == RM_OK);
        FUZZ_CHECK(memcmp(piece, whole->samples + start * whole->channels, got * whole->channels * 2) == 0);
    }
    rm_destroy(rm);
    return 0;
}
