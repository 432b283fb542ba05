/* Damerau-Levenshtein distance, computed only in the band of diagonals that can stay within the limit. */
#include "base/nearest.h"

#include "base/text.h"

#include <string.h>

#define BAND_SIZE (2 * RMI_MAX_EDITS + 3) /* the diagonals, and a cell beyond the limit on either side */
#define BYTES_PER_EDIT 4
#define MOST_EDITS_SUGGESTED 3

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static bool same(char a, char b)
{
    return rmi_lower(a) == rmi_lower(b);
}

size_t rmi_edit_distance(const char *a, const char *b, size_t limit)
{
    limit = least(limit, RMI_MAX_EDITS);
    size_t beyond = limit + 1;
    /* A common start costs no edits, and files in one folder often have a long one. */
    for (; *a && same(*a, *b); a++)
        b++;
    size_t a_length = strlen(a);
    size_t b_length = strlen(b);
    if (a_length > b_length + limit || b_length > a_length + limit)
        return beyond;

    /* The distance from i bytes of a to j bytes of b is in rows[i % 3][j - i + beyond]. */
    uint8_t rows[3][BAND_SIZE];
    memset(rows, (int)beyond, sizeof rows);
    for (size_t j = 0; j <= limit; j++)
        rows[0][j + beyond] = (uint8_t)j;

    for (size_t i = 1; i <= a_length; i++) {
        uint8_t *row = rows[i % 3];
        const uint8_t *above = rows[(i + 2) % 3];
        const uint8_t *two_above = rows[(i + 1) % 3];
        size_t best = beyond;
        for (size_t j = i > limit ? i - limit : 0; j <= least(i + limit, b_length); j++) {
            size_t cell = j + beyond - i;
            size_t edits = i;
            if (j > 0)
                edits = least(above[cell] + (same(a[i - 1], b[j - 1]) ? 0U : 1U),
                              least(above[cell + 1], row[cell - 1]) + 1);
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
                edits = least(edits, two_above[cell] + 1U);
            row[cell] = (uint8_t)least(edits, beyond);
            best = least(best, edits);
        }
        if (best == beyond)
            return beyond;
    }
    return rows[a_length % 3][b_length + beyond - a_length];
}

void rmi_nearest_init(rmi_nearest *nearest, const char *wanted)
{
    const char *slash = strrchr(wanted, '/');
    size_t edits = strlen(slash ? slash + 1 : wanted) / BYTES_PER_EDIT;
    nearest->wanted = wanted;
    nearest->distance = edits ? least(edits, MOST_EDITS_SUGGESTED) : 1;
    nearest->best[0] = '\0';
}

void rmi_nearest_offer(rmi_nearest *nearest, const char *candidate)
{
    size_t distance = rmi_edit_distance(nearest->wanted, candidate, nearest->distance);
    if (distance > nearest->distance)
        return;
    size_t length = strlen(candidate);
    bool better = distance < nearest->distance || !nearest->best[0] || strcmp(candidate, nearest->best) < 0;
    if (better && length <= RM_MAX_NAME) {
        memcpy(nearest->best, candidate, length + 1);
        nearest->distance = distance;
    }
}
