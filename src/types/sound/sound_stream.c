/* Sounds that are decoded as they are played. */
#include <resmgr/sound.h>

#include "base/alloc.h"
#include "common/attachment.h"
#include "common/mounted.h"
#include "types/sound/decoder.h"

#include <resmgr/manager.h>
#include <resmgr/stream.h>
#include <resmgr/virtual.h>

/* The open streams of one manager, which rm_destroy closes. */
typedef struct open_sounds {
    rmi_attachment attachment;
    rm_sound_stream *first;
} open_sounds;

struct rm_sound_stream {
    rmi_sound_decoder decoder;
    char *name;
    rm_result failure; /* after one, the codec is no longer where the position says */
    open_sounds *owner;
    rm_sound_stream *next; /* guarded by the owner's mutex */
};

/* This leaves the file alone, since rm_destroy closes all files before it calls close_all. */
static void free_sound(rm_sound_stream *sound)
{
    rm_allocator allocator = sound->decoder.allocator;
    rmi_free_string(&allocator, sound->name);
    RMI_DELETE(&allocator, sound);
}

static void close_all(void *attachment)
{
    open_sounds *sounds = attachment;
    while (sounds->first) {
        rm_sound_stream *sound = sounds->first;
        sounds->first = sound->next;
        rmi_sound_decoder_close(&sound->decoder);
        free_sound(sound);
    }
}

static rm_result name_failure(const char *name, rm_result result)
{
    return result == RM_OK ? RM_OK : rm_fail(result, "sound \"%s\": %s", name, rm_last_message());
}

static rm_sound_stream *start_decoding(rm_manager *rm, const char *name, rm_stream *file, const rm_sound_desc *desc)
{
    rm_allocator allocator = rm_get_allocator(rm);
    rm_sound_stream *sound = RMI_NEW(&allocator, rm_sound_stream);
    if (!sound)
        return NULL;
    sound->decoder = (rmi_sound_decoder){.stream = file,
                                         .size = rm_stream_size(file),
                                         .allocator = allocator,
                                         .mp3 = rm_find_attachment(rm, RMI_MP3_KEY),
                                         .partial = desc && desc->partial};
    sound->name = rmi_copy_string(&allocator, name);
    rm_result result = sound->name ? rmi_sound_decoder_open(&sound->decoder, NULL, name) : RM_ERR_NO_MEMORY;
    if (result == RM_OK)
        return sound;
    name_failure(name, rmi_blame_stream_content(result, name, file));
    free_sound(sound);
    return NULL;
}

rm_sound_stream *rm_sound_open(rm_manager *rm, const char *name)
{
    return rm_sound_open_ex(rm, name, NULL);
}

rm_sound_stream *rm_sound_open_ex(rm_manager *rm, const char *name, const rm_sound_desc *desc)
{
    open_sounds *sounds = rmi_attachment_of(rm, "rm.sound-streams", sizeof *sounds, close_all);
    char target[4 * RM_MAX_NAME]; /* with room for URLs */
    name = sounds ? rm_resolve_virtual(rm, "sound", name, target, sizeof target) : NULL;
    rm_stream *file = name ? rm_stream_open(rm, name) : NULL;
    rm_sound_stream *sound = file ? start_decoding(rm, name, file, desc) : NULL;
    if (!sound) {
        rm_stream_close(file);
        return NULL;
    }
    sound->owner = sounds;
    rmi_lock(&sounds->attachment.mutex);
    sound->next = sounds->first;
    sounds->first = sound;
    rmi_unlock(&sounds->attachment.mutex);
    return sound;
}

static bool is_stream(const rm_sound_stream *stream)
{
    if (!stream)
        rm_fail(RM_ERR_ARGUMENT, "the sound stream is NULL");
    return stream != NULL;
}

rm_sound rm_sound_info(rm_sound_stream *stream)
{
    return is_stream(stream) ? stream->decoder.info : (rm_sound){0};
}

uint64_t rm_sound_tell(rm_sound_stream *stream)
{
    return is_stream(stream) ? stream->decoder.position : 0;
}

rm_result rm_sound_read(rm_sound_stream *stream, int16_t *samples, size_t frames, size_t *got)
{
    if (got)
        *got = 0;
    if (!stream || !got || (!samples && frames > 0))
        return rm_fail(RM_ERR_ARGUMENT, "rm_sound_read needs a stream, a buffer and a place for the count");
    if (stream->failure != RM_OK)
        return rm_fail(stream->failure, "sound \"%s\": an earlier call failed; seek to go on", stream->name);
    stream->failure = rmi_sound_decoder_read(&stream->decoder, samples, frames, got);
    return name_failure(stream->name, stream->failure);
}

rm_result rm_sound_seek(rm_sound_stream *stream, uint64_t frame)
{
    if (!is_stream(stream))
        return RM_ERR_ARGUMENT;
    rm_result result = rmi_sound_decoder_seek(&stream->decoder, frame);
    if (result != RM_ERR_ARGUMENT) /* a bad argument moves nothing */
        stream->failure = result;
    return name_failure(stream->name, result);
}

void rm_sound_close(rm_sound_stream *stream)
{
    if (!stream)
        return;
    open_sounds *sounds = stream->owner;
    rmi_lock(&sounds->attachment.mutex);
    rm_sound_stream **place = &sounds->first;
    while (*place != stream)
        place = &(*place)->next;
    *place = stream->next;
    rmi_unlock(&sounds->attachment.mutex);

    rmi_sound_decoder_close(&stream->decoder);
    rm_stream_close(stream->decoder.stream);
    free_sound(stream);
}
