/* The ways in which a WAV file stores samples. Each is a row of blocks of one size, which decode independently. A block
 * is one frame, except in ADPCM. */
#ifndef RMI_SOUND_WAV_ENCODINGS_H
#define RMI_SOUND_WAV_ENCODINGS_H

#include "types/sound/codec.h"

#define RMI_WAV_MAX_PREDICTORS 256

typedef enum rmi_wav_tag {
    RMI_WAV_PCM = 0x01,
    RMI_WAV_MS_ADPCM = 0x02,
    RMI_WAV_FLOAT = 0x03,
    RMI_WAV_A_LAW = 0x06,
    RMI_WAV_MU_LAW = 0x07,
    RMI_WAV_IMA_ADPCM = 0x11,
    RMI_WAV_MP3 = 0x55
} rmi_wav_tag;

typedef struct rmi_wav_format {
    uint32_t tag, channels, sample_rate;
    uint32_t channel_mask; /* 0 if the file has none */
    uint32_t block_size;   /* bytes */
    uint32_t block_frames;
    uint32_t predictor_count; /* of Microsoft's ADPCM */
    int16_t predictors[RMI_WAV_MAX_PREDICTORS][2];
} rmi_wav_format;

/* Parses the content of a "fmt " chunk. A failure sets the last error. */
rm_result rmi_wav_read_format(rm_bytes chunk, rmi_wav_format *format);

/* How many frames that many bytes of samples hold. The last ADPCM block may be short. */
uint64_t rmi_wav_frames_in(const rmi_wav_format *format, uint64_t size);

/* Decodes rmi_wav_frames_in(format, blocks.size) frames. A failure sets the last error. */
rm_result rmi_wav_decode(const rmi_wav_format *format, rm_bytes blocks, int16_t *samples);

#endif
