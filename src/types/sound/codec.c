/* The input of sound codecs. */
#include "types/sound/codec.h"

#include "base/bytes.h"

#include <resmgr/stream.h>

#include <math.h>

rm_result rmi_sound_fetch(rmi_sound_decoder *decoder, uint64_t offset, void *buffer, size_t size)
{
    if (offset > decoder->size || size > decoder->size - offset)
        return rmi_cut_short("sound");
    if (size == 0)
        return RM_OK;
    offset += decoder->start;
    if (!decoder->stream) {
        memcpy(buffer, (const char *)decoder->memory + offset, size);
        return RM_OK;
    }
    size_t got = 0;
    rm_result result = rm_stream_tell(decoder->stream) == offset ? RM_OK : rm_stream_seek(decoder->stream, offset);
    return result == RM_OK ? rm_stream_read(decoder->stream, buffer, size, &got) : result;
}

rm_result rmi_sound_fetch_next(rmi_sound_decoder *decoder, uint64_t *offset, void *buffer, size_t *size)
{
    uint64_t left = *offset < decoder->size ? decoder->size - *offset : 0;
    if (*size > left)
        *size = (size_t)left;
    rm_result result = *size > 0 ? rmi_sound_fetch(decoder, *offset, buffer, *size) : RM_OK;
    if (result != RM_OK)
        *size = 0;
    *offset += *size;
    return result;
}

int16_t rmi_sample_from_float(double sample)
{
    double scaled = sample * 32768;
    if (scaled > INT16_MIN && scaled < INT16_MAX)
        return (int16_t)lrint(scaled);
    if (isnan(scaled))
        return 0;
    return scaled > 0 ? INT16_MAX : INT16_MIN;
}
