/* MP3, through libmpg123. That library is under the LGPL, so only rm_register_mp3 refers to this file, and a program
 * that doesn't call it links none of it. */
#include "types/sound/codec.h"

#include <resmgr/manager.h>

#include <mpg123.h>

#include <limits.h>
#include <stdio.h>

/* An MPEG frame may keep its bits in the frames before it, and at the lowest rates in many of them. */
#define FRAMES_BEFORE_A_SEEK 32
#define MPEG_FRAME_SIZE 1152

typedef struct mp3 {
    mpg123_handle *library;
    uint64_t offset;       /* of libmpg123's next read */
    rm_result input_error; /* which libmpg123 may take for the end of the file */
} mp3;

static mpg123_ssize_t read_mp3_input(void *user, void *buffer, size_t size)
{
    rmi_sound_decoder *decoder = user;
    mp3 *m = decoder->state;
    if (m->input_error == RM_OK)
        m->input_error = rmi_sound_fetch_next(decoder, &m->offset, buffer, &size);
    return m->input_error == RM_OK ? (mpg123_ssize_t)size : -1;
}

static off_t seek_mp3_input(void *user, off_t distance, int origin)
{
    rmi_sound_decoder *decoder = user;
    mp3 *m = decoder->state;
    uint64_t target = (origin == SEEK_SET ? 0 : origin == SEEK_CUR ? m->offset : decoder->size) + (uint64_t)distance;
    if (target > decoder->size)
        return -1;
    m->offset = target;
    return (off_t)target;
}

static rm_result fail_mp3(const mp3 *m, const char *problem)
{
    if (m->input_error != RM_OK)
        return m->input_error;
    if (mpg123_errcode(m->library) == MPG123_OUT_OF_MEM)
        return rm_fail(RM_ERR_NO_MEMORY, "libmpg123 is out of memory");
    return rm_fail(RM_ERR_CORRUPT, "the MP3 file %s", problem);
}

static void accept_any_rate(mpg123_handle *library)
{
    const long *rates;
    size_t count;
    mpg123_rates(&rates, &count);
    mpg123_format_none(library);
    for (size_t i = 0; i < count; i++)
        mpg123_format(library, rates[i], MPG123_MONO | MPG123_STEREO, MPG123_ENC_SIGNED_16);
}

/* Only a scan gives the exact length, and the index for exact seeks. */
static rm_result measure_mp3(rmi_sound_decoder *decoder, const mp3 *m)
{
    /* Before the scan, the length is that of LAME's header, if the file has one. */
    long delay = -1;
    mpg123_getstate(m->library, MPG123_ENC_DELAY, &delay, NULL);
    off_t stated = delay >= 0 ? mpg123_length(m->library) : 0;
    off_t frames = mpg123_scan(m->library) == MPG123_OK ? mpg123_length(m->library) : -1;
    if (frames < 0 || m->input_error != RM_OK)
        return fail_mp3(m, "is damaged");
    if (stated - frames > 2 * (off_t)MPEG_FRAME_SIZE && !decoder->partial)
        return fail_mp3(m, "is cut short; if that is intended, load it with rm.partial=1");
    decoder->info.frames = (uint64_t)frames;
    return RM_OK;
}

static rm_result open_mp3(rmi_sound_decoder *decoder)
{
    mp3 *m = decoder->state;
    if (sizeof(off_t) < sizeof decoder->size && decoder->size > INT_MAX)
        return rm_fail(RM_ERR_LIMIT, "libmpg123 reads at most 2 GiB on this system");
    m->library = mpg123_new(NULL, NULL);
    if (!m->library)
        return rm_fail(RM_ERR_NO_MEMORY, "libmpg123 is out of memory");
    mpg123_param(m->library, MPG123_FLAGS, MPG123_QUIET | MPG123_GAPLESS | MPG123_SKIP_ID3V2, 0);
    mpg123_param(m->library, MPG123_PREFRAMES, FRAMES_BEFORE_A_SEEK, 0);
    accept_any_rate(m->library);

    long rate = 0;
    int channels = 0, encoding = 0;
    if (mpg123_replace_reader_handle(m->library, read_mp3_input, seek_mp3_input, NULL) != MPG123_OK ||
        mpg123_open_handle(m->library, decoder) != MPG123_OK ||
        mpg123_getformat(m->library, &rate, &channels, &encoding) != MPG123_OK)
        return fail_mp3(m, "has no MPEG audio frames");
    /* Files that were joined may change between mono and stereo. */
    mpg123_param(m->library, MPG123_ADD_FLAGS, channels == 2 ? MPG123_FORCE_STEREO : MPG123_MONO_MIX, 0);
    decoder->info.sample_rate = (uint32_t)rate;
    decoder->info.channels = (uint32_t)channels;
    return measure_mp3(decoder, m);
}

static void close_mp3(rmi_sound_decoder *decoder)
{
    mpg123_delete(((mp3 *)decoder->state)->library);
}

static rm_result read_mp3(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got)
{
    const mp3 *m = decoder->state;
    size_t frame_size = decoder->info.channels * sizeof *samples, size = 0;
    int status = MPG123_NEW_FORMAT;
    while (size == 0 && status == MPG123_NEW_FORMAT)
        status = mpg123_read(m->library, samples, frames * frame_size, &size);
    *got = size / frame_size;
    if (*got == 0 || m->input_error != RM_OK)
        return fail_mp3(m, "has a damaged frame");
    long rate = 0;
    mpg123_getformat(m->library, &rate, NULL, NULL);
    return rate == (long)decoder->info.sample_rate
               ? RM_OK
               : rm_fail(RM_ERR_UNSUPPORTED, "the MP3 file changes its rate midway");
}

static rm_result seek_mp3(rmi_sound_decoder *decoder, uint64_t frame)
{
    mp3 *m = decoder->state;
    m->input_error = RM_OK;
    bool found = mpg123_seek(m->library, (off_t)frame, SEEK_SET) == (off_t)frame && m->input_error == RM_OK;
    return found ? RM_OK : fail_mp3(m, "is damaged at that frame");
}

rm_result rm_register_mp3(rm_manager *rm)
{
    static const rmi_sound_codec codec = {
        .state_size = sizeof(mp3), .open = open_mp3, .read = read_mp3, .seek = seek_mp3, .close = close_mp3};
    if (rm && rm_find_attachment(rm, RMI_MP3_KEY))
        return RM_OK;
    rm_result result = rm_attach(rm, RMI_MP3_KEY, (void *)&codec, NULL);
    return result == RM_ERR_EXISTS ? RM_OK : result; /* another thread was first */
}
