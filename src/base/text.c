/* Building text, and comparing it without regard to ASCII letter case. */
#include "base/text.h"

#include "base/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define FIRST_CAPACITY 64

rmi_text rmi_text_growing(const rm_allocator *allocator)
{
    return (rmi_text){.allocator = allocator};
}

rmi_text rmi_text_fixed(char *buffer, size_t capacity)
{
    if (capacity)
        buffer[0] = '\0';
    return (rmi_text){.chars = buffer, .capacity = capacity};
}

/* The bytes free at the end, including the NUL's. Once a text has been cut it has none, so that it stays a prefix of
 * the whole. */
static size_t room_in(const rmi_text *text)
{
    return text->cut || !text->capacity ? 0 : text->capacity - text->length;
}

/* Returns the room that there is afterwards, which may be less than was wanted. */
static size_t make_text_room(rmi_text *text, size_t length)
{
    if (text->allocator && !text->cut && length >= room_in(text)) {
        size_t needed = length < SIZE_MAX - text->length ? text->length + length + 1 : SIZE_MAX;
        rmi_array_grow(text->allocator, (void *)&text->chars, &text->capacity,
                       needed < FIRST_CAPACITY ? FIRST_CAPACITY : needed, 1);
    }
    return room_in(text);
}

static void advance(rmi_text *text, size_t length, size_t room)
{
    text->cut = text->cut || (length > 0 && length >= room);
    text->length += length;
}

void rmi_text_append(rmi_text *text, const char *chars, size_t length)
{
    size_t room = make_text_room(text, length);
    if (room) {
        size_t taken = length < room ? length : room - 1;
        if (taken)
            memcpy(text->chars + text->length, chars, taken);
        text->chars[text->length + taken] = '\0';
    }
    advance(text, length, room);
}

void rmi_text_printf(rmi_text *text, const char *format, ...)
{
    va_list arguments;
    size_t room = room_in(text);
    va_start(arguments, format);
    int length = vsnprintf(room ? text->chars + text->length : NULL, room, format, arguments);
    va_end(arguments);
    if (length < 0) {
        if (room)
            text->chars[text->length] = '\0';
        text->cut = true;
        return;
    }
    if (make_text_room(text, (size_t)length) > room) {
        room = room_in(text);
        va_start(arguments, format);
        (void)vsnprintf(text->chars + text->length, room, format, arguments);
        va_end(arguments);
    }
    advance(text, (size_t)length, room);
}

rm_result rmi_text_result(const rmi_text *text)
{
    return text->cut ? rm_fail(RM_ERR_NO_MEMORY, "no memory for %zu bytes of text", text->length) : RM_OK;
}

void rmi_text_free(rmi_text *text)
{
    if (text->allocator)
        rmi_free(text->allocator, text->chars, text->capacity);
    *text = rmi_text_growing(text->allocator);
}

int rmi_compare_folded_n(const char *a, const char *b, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        int difference = (unsigned char)rmi_lower(a[i]) - (unsigned char)rmi_lower(b[i]);
        if (difference != 0 || a[i] == '\0')
            return difference;
    }
    return 0;
}

int rmi_compare_folded(const char *a, const char *b)
{
    /* A look-up mostly compares a name with its own spelling, which strcmp confirms twenty times as fast. */
    return strcmp(a, b) == 0 ? 0 : rmi_compare_folded_n(a, b, SIZE_MAX);
}

bool rmi_starts_with(const char *name, const char *start)
{
    return rmi_compare_folded_n(name, start, strlen(start)) == 0;
}

bool rmi_ends_with(const char *name, const char *ending)
{
    size_t length = strlen(name), ending_length = strlen(ending);
    return length >= ending_length && rmi_compare_folded(name + length - ending_length, ending) == 0;
}

size_t rmi_folder_length(const char *name)
{
    size_t length = strlen(name);
    while (length > 0 && name[length - 1] != '/' && name[length - 1] != '\\')
        length--;
    return length;
}

bool rmi_next_item(const char **list, const char *separators, const char **item, size_t *length)
{
    const char *at = *list;
    if (!at)
        return false;
    while (*at == ' ' || *at == '\t' || (*at && strchr(separators, *at)))
        at++;
    *item = at;
    *length = strcspn(at, separators);
    *list = at + *length;
    while (*length > 0 && (at[*length - 1] == ' ' || at[*length - 1] == '\t'))
        --*length;
    return *length > 0;
}
