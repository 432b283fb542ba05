/* Loop points and the channel mask, from Vorbis comments. No standard names the loop's tags. These are the ones that
 * RPG Maker, SDL_mixer and ZDoom read: LOOPSTART, with LOOPLENGTH or LOOPEND, in frames or as a time. */
#include "types/sound/tags.h"

#include "base/bytes.h"
#include "base/text.h"

#include <stdlib.h>

#define MAX_FRAMES 1e15 /* exact as a double, and more than any sound has */

static bool is_tag_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* "44100" is frames. "1:02.5", "0:01:02" and "62.5" are times. strtod would depend on the locale. */
static bool parse_position(const char *text, uint32_t sample_rate, uint64_t *frames)
{
    if (!is_tag_digit(*text))
        return false;
    bool is_time = strpbrk(text, ":.") != NULL;
    double total = 0, field = 0;
    for (; is_tag_digit(*text) || *text == ':'; text++) {
        total = *text == ':' ? (total + field) * 60 : total;
        field = *text == ':' ? 0 : field * 10 + (*text - '0');
    }
    total += field;
    if (*text == '.') {
        double place = 1;
        while (is_tag_digit(*++text))
            total += (*text - '0') / (place *= 10);
    }
    total = is_time ? total * sample_rate + 0.5 : total;
    if (*text != '\0' || total > MAX_FRAMES)
        return false;
    *frames = (uint64_t)total;
    return true;
}

/* What follows the key and its "=", or NULL. */
static const char *value_of(const char *comment, const char *key)
{
    return rmi_starts_with(comment, key) ? comment + strlen(key) : NULL;
}

void rmi_sound_tags_add(rmi_sound_tags *tags, rm_bytes comment, uint32_t sample_rate)
{
    char text[64] = "";
    if (comment.size >= sizeof text)
        return;
    /* "LOOP_START", "LOOP-START" and "LOOPSTART " are all in use. */
    size_t length = 0;
    for (size_t i = 0; i < comment.size; i++) {
        char c = ((const char *)comment.data)[i];
        bool in_key = !memchr(text, '=', length);
        if ((unsigned char)c > ' ' && !(in_key && (c == '_' || c == '-')))
            text[length++] = c;
    }
    text[length] = '\0';

    const char *start = value_of(text, "loopstart="), *end = value_of(text, "loopend=");
    const char *size = value_of(text, "looplength="), *mask = value_of(text, "waveformatextensiblechannelmask=");
    if (start)
        tags->has_loop |= parse_position(start, sample_rate, &tags->loop_start);
    if (end)
        tags->has_loop |= parse_position(end, sample_rate, &tags->loop_end);
    if (size)
        tags->has_loop |= parse_position(size, sample_rate, &tags->loop_length);
    if (mask)
        tags->channel_mask = (uint32_t)strtoul(mask, NULL, 16);
}

void rmi_sound_tags_add_all(rmi_sound_tags *tags, rm_bytes header, uint32_t sample_rate)
{
    rmi_cursor cursor = rmi_cursor_at(header, 0);
    rmi_take(&cursor, rmi_next_le32(&cursor));
    for (uint32_t count = rmi_next_le32(&cursor); count > 0; count--) {
        uint32_t size = rmi_next_le32(&cursor);
        const uint8_t *comment = rmi_take(&cursor, size);
        if (cursor.overrun)
            return;
        rmi_sound_tags_add(tags, (rm_bytes){comment, size}, sample_rate);
    }
}

void rmi_sound_tags_set_loop(const rmi_sound_tags *tags, rm_sound *info)
{
    if (!tags->has_loop)
        return;
    info->loop_start = tags->loop_start;
    if (tags->loop_length > 0)
        info->loop_end = tags->loop_start + tags->loop_length;
    else
        info->loop_end = tags->loop_end > 0 ? tags->loop_end : info->frames;
}
