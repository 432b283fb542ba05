/* What all sound codecs share: their input, the choice between them, and the position. */
#include "types/sound/sound_decoder.h"

#include "base/bytes.h"

#include <resmgr/stream.h>

#include <inttypes.h>

bool rmi_is_ogg(rm_bytes head, void *unused)
{
    (void)unused;
    return rmi_has_text_at(head, 0, "OggS");
}

rm_result rmi_sound_fetch(rmi_sound_decoder *decoder, uint64_t offset, void *buffer, size_t size)
{
    if (offset > decoder->size || size > decoder->size - offset)
        return rmi_cut_short("sound");
    if (!decoder->stream) {
        memcpy(buffer, (const char *)decoder->memory + offset, size);
        return RM_OK;
    }
    size_t got = 0;
    rm_result result = rm_stream_tell(decoder->stream) == offset ? RM_OK : rm_stream_seek(decoder->stream, offset);
    return result == RM_OK ? rm_stream_read(decoder->stream, buffer, size, &got) : result;
}

rm_result rmi_sound_decoder_open(rmi_sound_decoder *decoder, const rmi_sound_codec *codec)
{
    if (decoder->size == 0)
        return rm_fail(RM_ERR_CORRUPT, "the file is empty");
    uint8_t start[24];
    rm_bytes head = {start, decoder->size < sizeof start ? (size_t)decoder->size : sizeof start};
    rm_result result = rmi_sound_fetch(decoder, 0, start, head.size);
    if (result != RM_OK)
        return result;

    const rmi_sound_codec *actual = rmi_is_ogg(head, NULL) ? rmi_vorbis_codec() : rmi_wav_codec();
    if (rmi_has_text_at(head, 0, "ID3") || rmi_has_text_at(head, 0, "fLaC"))
        return rm_fail(RM_ERR_UNSUPPORTED, "it is %s file; save it as WAV or Ogg Vorbis",
                       start[0] == 'I' ? "an MP3" : "a FLAC");
    if (!actual->probe(head, NULL))
        return rm_fail(RM_ERR_CORRUPT, "it doesn't start like a WAV or an Ogg file");
    if (codec && codec != actual)
        return rm_fail(RM_ERR_CORRUPT, "it is %s, and the request asks for %s", actual->mimetype, codec->mimetype);
    decoder->codec = actual;
    return actual->open(decoder);
}

rm_result rmi_sound_decoder_read(rmi_sound_decoder *decoder, int16_t *samples, size_t frames, size_t *got)
{
    if (frames > decoder->info.frames - decoder->position)
        frames = (size_t)(decoder->info.frames - decoder->position);
    for (*got = 0; *got < frames;) {
        size_t step = 0;
        rm_result result = decoder->codec->read(decoder, samples + *got * decoder->info.channels, frames - *got, &step);
        if (result != RM_OK)
            return result;
        *got += step;
        decoder->position += step;
    }
    return RM_OK;
}

rm_result rmi_sound_decoder_seek(rmi_sound_decoder *decoder, uint64_t frame)
{
    if (frame > decoder->info.frames)
        return rm_fail(RM_ERR_ARGUMENT, "frame %" PRIu64 " is beyond its %" PRIu64 " frames", frame,
                       decoder->info.frames);
    /* At the end nothing will be read, so the codec need not go there. */
    rm_result result =
        decoder->codec->seek && frame < decoder->info.frames ? decoder->codec->seek(decoder, frame) : RM_OK;
    if (result == RM_OK)
        decoder->position = frame;
    return result;
}

void rmi_sound_decoder_close(rmi_sound_decoder *decoder)
{
    decoder->codec->close(decoder);
}
