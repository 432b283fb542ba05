/* What the fuzz targets of sound codecs share. */
#ifndef SOUND_CHECK_H
#define SOUND_CHECK_H

#include "encoded_sounds.h"
#include "fuzz.h"

/* Adds a file as a seed, and frees it. */
void add_sound_seed(rm_writer file);

/* Loads and streams a file of that mimetype. A sound that loads whole must also stream and seek; with `exact`, to the
 * same samples. */
void check_sound(const uint8_t *data, size_t size, const char *mimetype, bool exact);

#endif
