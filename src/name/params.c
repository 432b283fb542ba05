/* The canonical form of params, which is built by an insertion sort. */
#include "name/name.h"

#include <string.h>

#define SHOWN_LENGTH 100 /* of a key or a value in a message */

typedef struct piece {
    const char *chars;
    size_t length;
} piece;

typedef struct param {
    piece key, value;
} param;

/* The items so far, such as "a=1;b=2;". The last semicolon is dropped at the end. */
typedef struct sorted_params {
    char chars[RM_MAX_NAME + 2];
    size_t length;
} sorted_params;

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static piece trimmed(const char *start, const char *end)
{
    while (start < end && is_blank(*start))
        start++;
    while (end > start && is_blank(end[-1]))
        end--;
    return (piece){start, (size_t)(end - start)};
}

/* Reads the item at *cursor, and moves that past its semicolon. */
static param next_param(const char **cursor)
{
    const char *start = *cursor;
    const char *equals = start;
    while (*equals && *equals != ';' && *equals != '=')
        equals++;
    const char *end = equals;
    while (*end && *end != ';')
        end++;
    *cursor = *end ? end + 1 : end;
    return (param){trimmed(start, equals), trimmed(equals < end ? equals + 1 : end, end)};
}

static int compare_pieces(piece a, piece b)
{
    int order = memcmp(a.chars, b.chars, a.length < b.length ? a.length : b.length);
    return order ? order : (a.length > b.length) - (a.length < b.length);
}

static int shown(piece text)
{
    return text.length < SHOWN_LENGTH ? (int)text.length : SHOWN_LENGTH;
}

static rm_result insert_at(sorted_params *sorted, size_t offset, param item)
{
    size_t size = item.key.length + 1 + item.value.length + 1;
    if (size > RM_MAX_NAME + 1 - sorted->length)
        return rm_fail(RM_ERR_LIMIT, "the params are longer than %d bytes", RM_MAX_NAME);
    char *place = sorted->chars + offset;
    memmove(place + size, place, sorted->length - offset + 1);
    memcpy(place, item.key.chars, item.key.length);
    place[item.key.length] = '=';
    memcpy(place + item.key.length + 1, item.value.chars, item.value.length);
    place[size - 1] = ';';
    sorted->length += size;
    return RM_OK;
}

static rm_result insert_param(sorted_params *sorted, param item)
{
    for (const char *cursor = sorted->chars; *cursor;) {
        size_t offset = (size_t)(cursor - sorted->chars);
        param other = next_param(&cursor);
        int order = compare_pieces(item.key, other.key);
        if (order < 0)
            return insert_at(sorted, offset, item);
        if (order == 0 && compare_pieces(item.value, other.value) == 0)
            return RM_OK;
        if (order == 0)
            return rm_fail(RM_ERR_ARGUMENT, "the param \"%.*s\" is given twice, as \"%.*s\" and as \"%.*s\"",
                           shown(item.key), item.key.chars, shown(other.value), other.value.chars, shown(item.value),
                           item.value.chars);
    }
    return insert_at(sorted, sorted->length, item);
}

rm_result rmi_params_canonical(const char *params, rmi_text *out)
{
    sorted_params sorted;
    sorted.chars[0] = '\0';
    sorted.length = 0;
    for (const char *cursor = params ? params : ""; *cursor;) {
        param item = next_param(&cursor);
        rm_result result = item.key.length ? insert_param(&sorted, item) : RM_OK;
        if (result != RM_OK)
            return result;
        if (!item.key.length && item.value.length)
            return rm_fail(RM_ERR_ARGUMENT, "the value \"%.*s\" has no key; params are written key=value;key=value",
                           shown(item.value), item.value.chars);
    }
    rmi_text_append(out, sorted.chars, sorted.length ? sorted.length - 1 : 0);
    if (out->cut)
        return rm_fail(out->allocator ? RM_ERR_NO_MEMORY : RM_ERR_LIMIT, "there is no room for the params");
    return RM_OK;
}
