/* The table of sound formats. */
#ifndef RMI_SOUND_FORMATS_H
#define RMI_SOUND_FORMATS_H

#include "types/sound/codec.h"

#define RMI_SOUND_HEAD_SIZE 4096

typedef struct rmi_sound_format {
    const char *name; /* for messages */
    const char *mimetype;
    const char *extensions; /* NULL if another row, with the same mimetype, has them */
    bool (*matches)(rm_bytes head, void *unused);
    const rmi_sound_codec *(*codec)(void); /* NULL if this build has none, and for MP3, which the host registers */
    const char *cure;                      /* for a message, if there is no codec */
} rmi_sound_format;

/* The row at that index, or NULL after the last. The first row that matches a file is its format. */
const rmi_sound_format *rmi_sound_format_at(size_t index);

const rmi_sound_format *rmi_mp3_format(void);

#endif
