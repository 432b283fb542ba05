/* The type "sound": a whole file, decoded. */
#include <resmgr/sound.h>

#include "common/builtin.h"
#include "common/switch.h"
#include "types/sound/decoder.h"

#include <resmgr/manager.h>

#include <inttypes.h>
#include <string.h>

#define FRAMES_A_STEP 65536 /* decoded between two checks for cancellation */

/* Sets the load's data to a sound of that shape, and returns its samples for the caller to fill. */
static int16_t *new_sound(rm_load *load, rm_sound shape)
{
    void *samples;
    rm_sound *sound = rmi_load_new_data(load, sizeof *sound, shape.frames * shape.channels * sizeof(int16_t), &samples);
    if (!sound)
        return NULL;
    shape.samples = samples;
    *sound = shape;
    return samples;
}

static rm_result decode_all(rm_load *load, rmi_sound_decoder *decoder)
{
    rm_sound shape = decoder->info;
    uint64_t limit = rm_get_limits(rm_load_manager(load)).file_bytes;
    if (shape.frames > limit / sizeof(int16_t) / shape.channels)
        return rm_fail(RM_ERR_LIMIT,
                       "its %" PRIu64 " frames take more than %" PRIu64
                       " bytes; stream it with rm_sound_open, or raise rm_limits.file_bytes",
                       shape.frames, limit);
    int16_t *samples = new_sound(load, shape);
    if (!samples)
        return RM_ERR_NO_MEMORY;

    rm_result result = RM_OK;
    for (size_t got = 0; result == RM_OK && decoder->position < shape.frames; samples += got * shape.channels) {
        if (rm_load_cancelled(load))
            return rm_fail(RM_ERR_CANCELLED, "the load was cancelled");
        result = rmi_sound_decoder_read(decoder, samples, FRAMES_A_STEP, &got);
    }
    return result;
}

static rm_result load_sound(rm_load *load, void *format)
{
    rm_manager *rm = rm_load_manager(load);
    rm_bytes file = rm_load_bytes(load);
    if (!file.data)
        return rm_last_result();
    rmi_sound_decoder decoder = {.memory = file.data,
                                 .size = file.size,
                                 .allocator = rm_get_allocator(rm),
                                 .mp3 = rm_find_attachment(rm, RMI_MP3_KEY)};
    rm_result result = rmi_read_switch_param(load, "rm.partial", &decoder.partial);
    if (result == RM_OK)
        result = rmi_sound_decoder_open(&decoder, format, rm_load_name(load));
    if (result == RM_OK) {
        result = decode_all(load, &decoder);
        rmi_sound_decoder_close(&decoder);
    }
    return rmi_load_outcome(load, result);
}

static rm_result clone_sound(rm_load *load, const void *original, void *user)
{
    (void)user;
    const rm_sound *source = original;
    int16_t *samples = new_sound(load, *source);
    if (!samples)
        return rmi_load_outcome(load, RM_ERR_NO_MEMORY);
    if (source->frames > 0)
        memcpy(samples, source->samples, (size_t)source->frames * source->channels * sizeof *samples);
    return RM_OK;
}

static rm_result save_sound(rm_writer *writer, const void *data, void *user)
{
    (void)user;
    const rm_sound *sound = data;
    if (sound->channels == 0)
        return rm_fail(RM_ERR_ARGUMENT, "the sound has no channels");
    size_t count = (size_t)sound->frames * sound->channels;
    rm_write_u32(writer, sound->sample_rate);
    rm_write_u32(writer, sound->channels);
    rm_write_count(writer, count);
    rm_write_array(writer, sound->samples, count, sizeof *sound->samples);
    if (sound->loop_end > 0) {
        rm_write_u64(writer, sound->loop_start);
        rm_write_u64(writer, sound->loop_end);
    }
    return rm_writer_status(writer);
}

static rm_result restore_sound(rm_load *load, rm_reader *reader, void *user)
{
    (void)user;
    rm_sound shape = {.sample_rate = rm_read_u32(reader)};
    shape.channels = rm_read_u32(reader);
    size_t count = rm_read_count(reader, sizeof(int16_t));
    if (rm_reader_status(reader) != RM_OK || shape.channels == 0 || count % shape.channels != 0)
        return rm_load_fail(load, RM_ERR_CORRUPT, "the saved sound is damaged");
    shape.frames = count / shape.channels;
    int16_t *samples = new_sound(load, shape);
    if (!samples)
        return rmi_load_outcome(load, RM_ERR_NO_MEMORY);
    rm_read_array(reader, samples, count, sizeof *samples);
    if (rm_reader_left(reader) > 0) {
        rm_sound *sound = rm_load_data(load);
        sound->loop_start = rm_read_u64(reader);
        sound->loop_end = rm_read_u64(reader);
        rmi_sound_clamp_loop(sound);
    }
    return RM_OK;
}

/* A format that this build may be unable to decode has no probe, so that a host's own loader for it still wins. */
static rm_result register_sound_loaders(rm_manager *rm, rm_type type)
{
    rm_result result = RM_OK;
    for (size_t i = 0; result == RM_OK && rmi_sound_format_at(i); i++) {
        const rmi_sound_format *format = rmi_sound_format_at(i);
        if (format->extensions || format->codec)
            result = rm_register_loader(rm, &(rm_loader_desc){.type = type,
                                                              .mimetype = format->mimetype,
                                                              .extensions = format->extensions,
                                                              .probe = format->codec ? format->matches : NULL,
                                                              .load = load_sound,
                                                              .user = (void *)format});
    }
    return result;
}

rm_type rm_register_sound(rm_manager *rm)
{
    rm_type_desc sound = {.name = "sound", .clone = clone_sound, .save = save_sound, .restore = restore_sound};
    return rmi_register_once(rm, &sound, register_sound_loaders);
}
