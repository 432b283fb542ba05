/* Sounds in every codec, which libsndfile writes and reads. */
#include "encoded_sounds.h"

#include "samples.h"

#include <sndfile.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CAPACITY (4 << 20)

typedef struct memory_file {
    uint8_t *bytes;
    sf_count_t size, offset;
} memory_file;

static void require(bool condition)
{
    if (!condition)
        abort();
}

static sf_count_t size_of(void *file)
{
    return ((memory_file *)file)->size;
}

static sf_count_t tell(void *file)
{
    return ((memory_file *)file)->offset;
}

static sf_count_t seek(sf_count_t distance, int origin, void *user)
{
    memory_file *file = user;
    return file->offset = distance + (origin == SEEK_SET ? 0 : origin == SEEK_CUR ? file->offset : file->size);
}

static sf_count_t read_bytes(void *buffer, sf_count_t size, void *user)
{
    memory_file *file = user;
    if (file->offset >= file->size)
        return 0;
    size = size < file->size - file->offset ? size : file->size - file->offset;
    memcpy(buffer, file->bytes + file->offset, (size_t)size);
    file->offset += size;
    return size;
}

static sf_count_t write_bytes(const void *data, sf_count_t size, void *user)
{
    memory_file *file = user;
    require(file->offset + size <= CAPACITY);
    memcpy(file->bytes + file->offset, data, (size_t)size);
    file->offset += size;
    file->size = file->offset > file->size ? file->offset : file->size;
    return size;
}

static SNDFILE *open_file(memory_file *file, int mode, SF_INFO *info)
{
    SNDFILE *sound = sf_open_virtual(&(SF_VIRTUAL_IO){size_of, seek, read_bytes, write_bytes, tell}, mode, info, file);
    require(sound);
    return sound;
}

/* libsndfile writes only well-known keys, so the comment takes the place of a title of the same length. */
static void replace_title(memory_file *file, const char *comment)
{
    uint8_t *title = memmem(file->bytes, (size_t)file->size, "=####", 5);
    require(title);
    title -= strlen("TITLE");
    while (*comment)
        *title++ = (uint8_t)*comment++;
    if (file->bytes[0] == 'O')
        mend_ogg_checksums(file->bytes, (size_t)file->size);
}

rm_writer encode_sound(sound_codec codec, int channels, long frames, const char *comment)
{
    static const int formats[CODEC_COUNT] = {
        SF_FORMAT_WAV | SF_FORMAT_ALAW,           SF_FORMAT_WAV | SF_FORMAT_ULAW,
        SF_FORMAT_WAV | SF_FORMAT_IMA_ADPCM,      SF_FORMAT_WAV | SF_FORMAT_MS_ADPCM,
        SF_FORMAT_FLAC | SF_FORMAT_PCM_16,        SF_FORMAT_FLAC | SF_FORMAT_PCM_24,
        SF_FORMAT_OGG | SF_FORMAT_VORBIS,         SF_FORMAT_OGG | SF_FORMAT_OPUS,
        SF_FORMAT_MPEG | SF_FORMAT_MPEG_LAYER_III};
    memory_file file = {calloc(CAPACITY, 1), 0, 0};
    float *samples = malloc((size_t)frames * (size_t)channels * sizeof *samples);
    require(file.bytes && samples);
    for (long i = 0; i < frames; i++)
        for (int channel = 0; channel < channels; channel++)
            samples[i * channels + channel] = (float)(sin((double)i / 90 * (1 + (double)i / 9e4)) * (channel + 1) / 10);

    SF_INFO info = {.samplerate = 48000, .channels = channels, .format = formats[codec]};
    SNDFILE *sound = open_file(&file, SFM_WRITE, &info);
    if (comment) {
        char title[64] = {0};
        memset(title, '#', strlen(comment) - strlen("TITLE="));
        sf_set_string(sound, SF_STR_TITLE, title);
    }
    require(sf_writef_float(sound, samples, frames) == frames);
    sf_close(sound);
    if (comment)
        replace_title(&file, comment);

    rm_writer out = {0};
    rm_write_bytes(&out, file.bytes, (size_t)file.size);
    free(samples);
    free(file.bytes);
    return out;
}

int16_t *reference_samples(rm_bytes bytes, uint64_t *frames)
{
    memory_file file = {(uint8_t *)bytes.data, (sf_count_t)bytes.size, 0};
    SF_INFO info = {0};
    SNDFILE *sound = open_file(&file, SFM_READ, &info);
    int16_t *samples = malloc((size_t)info.frames * (size_t)info.channels * sizeof *samples);
    require(samples);
    *frames = (uint64_t)sf_readf_short(sound, samples, info.frames);
    sf_close(sound);
    return samples;
}
