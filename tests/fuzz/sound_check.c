/* What the fuzz targets of sound codecs share. */
#include "sound_check.h"

#include "one_file.h"
#include "samples.h"

#include <stdlib.h>
#include <string.h>

#define PIECE_FRAMES 16
#define MAX_CHANNELS 255

void add_sound_seed(rm_writer file)
{
    fuzz_add_seed(file.data, file.size);
    rm_writer_free(&file);
}

/* `whole` is NULL unless the stream must give its samples. */
static void check_stream(rm_sound_stream *stream, const rm_sound *whole)
{
    int16_t piece[PIECE_FRAMES * MAX_CHANNELS];
    rm_sound info = rm_sound_info(stream);
    FUZZ_CHECK(info.channels > 0 && info.channels <= MAX_CHANNELS && info.sample_rate > 0);
    FUZZ_CHECK(info.loop_end <= info.frames && (info.loop_start < info.loop_end || info.loop_start == 0));
    for (uint64_t thirds = 3; thirds-- > 0;) {
        uint64_t start = info.frames / 3 * thirds;
        size_t got = 0;
        bool read = rm_sound_seek(stream, start) == RM_OK && rm_sound_read(stream, piece, PIECE_FRAMES, &got) == RM_OK;
        FUZZ_CHECK(!read || rm_sound_tell(stream) == start + got);
        FUZZ_CHECK(!whole || (read && memcmp(piece, whole->samples + start * info.channels,
                                             got * info.channels * sizeof *piece) == 0));
    }
}

void check_sound(const uint8_t *data, size_t size, const char *mimetype, bool exact)
{
    uint8_t *file = malloc(size ? size : 1);
    FUZZ_CHECK(file);
    memcpy(file, data, size);
    if (size > 0 && data[0] == 'O') /* or no change would get past them */
        mend_ogg_checksums(file, size);

    rm_manager *rm = manager_with_input(file, size);
    bool is_mp3 = strcmp(mimetype, "audio/mpeg") == 0, partial = size % 4 == 0;
    FUZZ_CHECK(!is_mp3 || rm_register_mp3(rm) == RM_OK);
    rm_request request = {.type = rm_register_sound(rm), .mimetype = mimetype, .params = partial ? "rm.partial" : ""};
    const rm_sound *whole = load_input(rm, request);
    rm_sound_stream *stream = rm_sound_open_ex(rm, "input", &(rm_sound_desc){.partial = partial});
    FUZZ_CHECK(stream || !whole || is_mp3); /* an MP3 file that starts with junk is known only by its name */
    if (stream) {
        FUZZ_CHECK(!whole || whole->frames == rm_sound_info(stream).frames);
        check_stream(stream, exact && !partial && size > 0 && data[0] != 'I' ? whole : NULL);
    }
    rm_destroy(rm);
    free(file);
}
