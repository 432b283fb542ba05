/* The table of sound formats, and how each is recognised. */
#include "types/sound/formats.h"

#include "base/bytes.h"
#include "types/sound/flac.h"
#include "types/sound/ogg/ogg.h"
#include "types/sound/wav/wav.h"

static bool is_wav(rm_bytes head, void *unused)
{
    (void)unused;
    return (rmi_has_text_at(head, 0, "RIFF") || rmi_has_text_at(head, 0, "RF64") || rmi_has_text_at(head, 0, "RIFX")) &&
           rmi_has_text_at(head, 8, "WAVE");
}

static bool is_ogg(rm_bytes head, void *unused)
{
    (void)unused;
    return rmi_has_text_at(head, 0, "OggS");
}

/* An Ogg file starts with one page for each of its streams, such as a cover picture and the sound. */
static bool has_ogg_stream(rm_bytes head, const char *signature)
{
    enum { SEGMENT_COUNT_AT = 26 };
    for (size_t page = 0; rmi_has_text_at(head, page, "OggS");) {
        rmi_cursor cursor = rmi_cursor_at(head, page + SEGMENT_COUNT_AT);
        size_t body_size = 0;
        for (uint32_t segments = rmi_next_byte(&cursor); segments > 0; segments--)
            body_size += rmi_next_byte(&cursor);
        size_t body = head.size - cursor.left;
        if (rmi_has_text_at(head, body, signature))
            return true;
        page = body + body_size;
    }
    return false;
}

static bool is_vorbis(rm_bytes head, void *unused)
{
    (void)unused;
    return has_ogg_stream(head, "\1vorbis");
}

static bool is_opus(rm_bytes head, void *unused)
{
    (void)unused;
    return has_ogg_stream(head, "OpusHead");
}

static bool is_ogg_flac(rm_bytes head, void *unused)
{
    (void)unused;
    return has_ogg_stream(head, "\177FLAC");
}

static bool is_flac(rm_bytes head, void *unused)
{
    (void)unused;
    return rmi_has_text_at(head, 0, "fLaC");
}

/* MP3 has no signature. This is the header of a frame of layer II or III, with no field at a reserved value. */
static bool is_mp3(rm_bytes head, void *unused)
{
    (void)unused;
    rmi_cursor cursor = rmi_cursor_at(head, 0);
    uint32_t header = rmi_next_be32(&cursor);
    uint32_t version = header >> 19 & 3, layer = header >> 17 & 3, bit_rate = header >> 12 & 15;
    uint32_t sample_rate = header >> 10 & 3;
    return header >> 21 == 0x7ff && version != 1 && (layer == 1 || layer == 2) && bit_rate != 15 && sample_rate != 3;
}

#if !RMI_HAS_VORBIS
#define rmi_vorbis_codec NULL
#endif
#if !RMI_HAS_OPUS
#define rmi_opus_codec NULL
#endif
#if !RMI_HAS_FLAC
#define rmi_flac_codec NULL
#endif

static const rmi_sound_format sound_formats[] = {
    {"WAV", "audio/wav", "wav;wave", is_wav, rmi_wav_codec, NULL},
    {"Ogg Vorbis", "audio/ogg", NULL, is_vorbis, rmi_vorbis_codec, "build with RESMGR_VORBIS"},
    {"Opus", "audio/ogg", NULL, is_opus, rmi_opus_codec, "build with RESMGR_OPUS"},
    {"Ogg FLAC", "audio/ogg", NULL, is_ogg_flac, rmi_flac_codec, "build with RESMGR_FLAC"},
    {"Ogg", "audio/ogg", "ogg;oga;opus", is_ogg, NULL, "it has no Vorbis, Opus or FLAC stream"},
    {"FLAC", "audio/flac", "flac", is_flac, rmi_flac_codec, "build with RESMGR_FLAC"},
    {"MP3", "audio/mpeg", "mp3", is_mp3, NULL, "call rm_register_mp3 first"},
};
#define FORMAT_COUNT (sizeof sound_formats / sizeof *sound_formats)

const rmi_sound_format *rmi_sound_format_at(size_t index)
{
    return index < FORMAT_COUNT ? &sound_formats[index] : NULL;
}

const rmi_sound_format *rmi_mp3_format(void)
{
    return &sound_formats[FORMAT_COUNT - 1]; /* last, because its test is the weakest */
}
