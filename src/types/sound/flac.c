/* FLAC, bare or in Ogg, through libFLAC. What libFLAC calls a frame is called a block here. */
#include "types/sound/flac.h"

#include "base/array.h"
#include "base/bytes.h"
#include "types/sound/speakers.h"
#include "types/sound/tags.h"

#include <FLAC/stream_decoder.h>

typedef struct flac {
    FLAC__StreamDecoder *library;
    uint64_t offset; /* of libFLAC's next read */
    uint32_t channels;
    rmi_sound_tags tags;
    rm_result failure; /* of a callback, which has set the last error */
    bool damaged;      /* libFLAC has skipped bytes, or has put silence in place of a block */

    RMI_ARRAY(int16_t) block; /* the one decoded last; its count is of samples */
    uint64_t first_frame;
} flac;

static flac *state_of(void *decoder)
{
    return ((rmi_sound_decoder *)decoder)->state;
}

/* ---- libFLAC's callbacks ---- */

static FLAC__StreamDecoderReadStatus read_flac_input(const FLAC__StreamDecoder *library, FLAC__byte *buffer,
                                                     size_t *size, void *decoder)
{
    (void)library;
    flac *f = state_of(decoder);
    if (f->failure == RM_OK)
        f->failure = rmi_sound_fetch_next(decoder, &f->offset, buffer, size);
    if (f->failure != RM_OK)
        return FLAC__STREAM_DECODER_READ_STATUS_ABORT;
    return *size > 0 ? FLAC__STREAM_DECODER_READ_STATUS_CONTINUE : FLAC__STREAM_DECODER_READ_STATUS_END_OF_STREAM;
}

static FLAC__StreamDecoderSeekStatus seek_flac_input(const FLAC__StreamDecoder *library, FLAC__uint64 offset,
                                                     void *decoder)
{
    (void)library;
    state_of(decoder)->offset = offset;
    return FLAC__STREAM_DECODER_SEEK_STATUS_OK;
}

static FLAC__StreamDecoderTellStatus tell_input(const FLAC__StreamDecoder *library, FLAC__uint64 *offset, void *decoder)
{
    (void)library;
    *offset = state_of(decoder)->offset;
    return FLAC__STREAM_DECODER_TELL_STATUS_OK;
}

static FLAC__StreamDecoderLengthStatus size_input(const FLAC__StreamDecoder *library, FLAC__uint64 *size, void *decoder)
{
    (void)library;
    *size = ((rmi_sound_decoder *)decoder)->size;
    return FLAC__STREAM_DECODER_LENGTH_STATUS_OK;
}

static FLAC__bool flac_input_has_ended(const FLAC__StreamDecoder *library, void *decoder)
{
    (void)library;
    return state_of(decoder)->offset >= ((rmi_sound_decoder *)decoder)->size;
}

static FLAC__StreamDecoderWriteStatus take_flac_block(const FLAC__StreamDecoder *library, const FLAC__Frame *block,
                                                      const FLAC__int32 *const channels[], void *user)
{
    (void)library;
    rmi_sound_decoder *decoder = user;
    flac *f = decoder->state;
    const FLAC__FrameHeader *header = &block->header;
    size_t count = (size_t)header->blocksize * f->channels;
    if (header->channels != f->channels || header->sample_rate != decoder->info.sample_rate)
        f->failure = rm_fail(RM_ERR_UNSUPPORTED, "the FLAC file changes its rate or channels midway");
    else if (!RMI_RESERVE(&decoder->allocator, &f->block, count))
        f->failure = RM_ERR_NO_MEMORY;
    if (f->failure != RM_OK)
        return FLAC__STREAM_DECODER_WRITE_STATUS_ABORT;

    /* A sample keeps its upper 16 bits. */
    uint32_t unused_bits = 32 - header->bits_per_sample;
    for (size_t channel = 0; channel < f->channels; channel++)
        for (size_t i = 0; i < header->blocksize; i++)
            f->block.items[i * f->channels + channel] = (int16_t)((uint32_t)channels[channel][i] << unused_bits >> 16);
    f->block.count = count;
    f->first_frame = header->number.sample_number;
    return FLAC__STREAM_DECODER_WRITE_STATUS_CONTINUE;
}

static void take_metadata(const FLAC__StreamDecoder *library, const FLAC__StreamMetadata *metadata, void *user)
{
    (void)library;
    rmi_sound_decoder *decoder = user;
    flac *f = decoder->state;
    if (metadata->type == FLAC__METADATA_TYPE_STREAMINFO && f->channels == 0) {
        f->channels = decoder->info.channels = metadata->data.stream_info.channels;
        decoder->info.sample_rate = metadata->data.stream_info.sample_rate;
        decoder->info.frames = metadata->data.stream_info.total_samples;
    } else if (metadata->type == FLAC__METADATA_TYPE_VORBIS_COMMENT) {
        const FLAC__StreamMetadata_VorbisComment *list = &metadata->data.vorbis_comment;
        for (uint32_t i = 0; i < list->num_comments; i++)
            if (list->comments[i].entry)
                rmi_sound_tags_add(&f->tags, (rm_bytes){list->comments[i].entry, list->comments[i].length},
                                   decoder->info.sample_rate);
    }
}

static void note_damage(const FLAC__StreamDecoder *library, FLAC__StreamDecoderErrorStatus status, void *decoder)
{
    (void)library;
    (void)status;
    state_of(decoder)->damaged = true;
}

/* ---- The codec ---- */

static rm_result fail_flac(const flac *f, const char *problem)
{
    if (f->failure != RM_OK)
        return f->failure;
    if (FLAC__stream_decoder_get_state(f->library) == FLAC__STREAM_DECODER_MEMORY_ALLOCATION_ERROR)
        return rm_fail(RM_ERR_NO_MEMORY, "libFLAC is out of memory");
    return rm_fail(RM_ERR_CORRUPT, "the FLAC file %s", problem);
}

static bool has_ended(const flac *f)
{
    return FLAC__stream_decoder_get_state(f->library) >= FLAC__STREAM_DECODER_END_OF_STREAM;
}

static rm_result go_to_start(flac *f)
{
    f->block.count = 0;
    bool ok = FLAC__stream_decoder_reset(f->library) && FLAC__stream_decoder_process_until_end_of_metadata(f->library);
    f->damaged = false;
    return ok ? RM_OK : fail_flac(f, "has a damaged header");
}

/* An encoder that wrote to a pipe has left the length at 0. */
static rm_result count_frames(rmi_sound_decoder *decoder, flac *f)
{
    decoder->info.frames = 0;
    while (FLAC__stream_decoder_skip_single_frame(f->library) && !has_ended(f))
        decoder->info.frames += FLAC__stream_decoder_get_blocksize(f->library);
    return f->failure == RM_OK ? go_to_start(f) : f->failure;
}

static rm_result open_flac(rmi_sound_decoder *decoder)
{
    flac *f = decoder->state;
    char first;
    rm_result result = rmi_sound_fetch(decoder, 0, &first, 1);
    if (result != RM_OK)
        return result;
    f->library = FLAC__stream_decoder_new();
    if (!f->library)
        return rm_fail(RM_ERR_NO_MEMORY, "libFLAC is out of memory");
    FLAC__stream_decoder_set_metadata_respond(f->library, FLAC__METADATA_TYPE_VORBIS_COMMENT);
    FLAC__StreamDecoderInitStatus status =
        (first == 'O' ? FLAC__stream_decoder_init_ogg_stream : FLAC__stream_decoder_init_stream)(
            f->library, read_flac_input, seek_flac_input, tell_input, size_input, flac_input_has_ended, take_flac_block,
            take_metadata, note_damage, decoder);
    if (status == FLAC__STREAM_DECODER_INIT_STATUS_UNSUPPORTED_CONTAINER)
        return rm_fail(RM_ERR_UNSUPPORTED, "this libFLAC was built without Ogg");
    if (status != FLAC__STREAM_DECODER_INIT_STATUS_OK)
        return rm_fail(RM_ERR_NO_MEMORY, "libFLAC is out of memory");
    if (!FLAC__stream_decoder_process_until_end_of_metadata(f->library) || decoder->info.sample_rate == 0)
        return fail_flac(f, "has a damaged header");

    f->damaged = false;
    if (decoder->info.frames == 0 || decoder->partial)
        result = count_frames(decoder, f);
    rmi_sound_tags_set_loop(&f->tags, &decoder->info);
    rmi_sound_assign_speakers(decoder, f->tags.channel_mask);
    return result;
}

static void close_flac(rmi_sound_decoder *decoder)
{
    flac *f = decoder->state;
    if (f->library)
        FLAC__stream_decoder_delete(f->library);
    RMI_ARRAY_FREE(&decoder->allocator, &f->block);
}

static bool block_holds(const flac *f, uint64_t frame)
{
    return frame >= f->first_frame && frame - f->first_frame < f->block.count / f->channels;
}

static rm_result decode_next_block(flac *f)
{
    f->block.count = 0;
    while (f->block.count == 0 && !has_ended(f) && FLAC__stream_decoder_process_single(f->library))
        continue;
    if (f->block.count == 0)
        return fail_flac(f, "is cut short");
    return f->damaged ? fail_flac(f, "has a damaged block") : RM_OK;
}

static rm_result read_flac(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got)
{
    flac *f = decoder->state;
    rm_result result = block_holds(f, decoder->position) ? RM_OK : decode_next_block(f);
    if (result != RM_OK)
        return result;
    if (!block_holds(f, decoder->position))
        return fail_flac(f, "lacks a block");
    size_t skipped = (size_t)(decoder->position - f->first_frame), left = f->block.count / f->channels - skipped;
    *got = frames < left ? frames : left;
    memcpy(samples, f->block.items + skipped * f->channels, *got * f->channels * sizeof *samples);
    return RM_OK;
}

static rm_result seek_flac(rmi_sound_decoder *decoder, uint64_t frame)
{
    flac *f = decoder->state;
    bool has_failed = f->failure != RM_OK || has_ended(f);
    f->failure = RM_OK;
    f->block.count = 0;
    rm_result result = has_failed || frame == 0 ? go_to_start(f) : RM_OK;
    if (result != RM_OK || frame == 0)
        return result;
    /* The search lands in the middle of blocks, which libFLAC may report as damage. It ends by decoding the block that
     * holds the frame. */
    bool found = FLAC__stream_decoder_seek_absolute(f->library, frame);
    f->damaged = false;
    return found && block_holds(f, frame) ? RM_OK : fail_flac(f, "is damaged at that frame");
}

const rmi_sound_codec *rmi_flac_codec(void)
{
    static const rmi_sound_codec codec = {.state_size = sizeof(flac),
                                          .has_checksums = true,
                                          .open = open_flac,
                                          .read = read_flac,
                                          .seek = seek_flac,
                                          .close = close_flac};
    return &codec;
}
