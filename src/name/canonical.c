/* The rules of names: separators, dots, what is refused, and the final brackets that hold URLs or a default. */
#include "name/canonical.h"

#include <string.h>

#define SHOWN_SIZE 256 /* of a bad name in its message */

typedef enum flaw {
    SOUND = 0,
    EMPTY,
    CONTROL_CHARACTER,
    DRIVE_LETTER,
    ABOVE_ROOT,
    TOO_LONG,
    TWO_URL_LISTS,
    BAD_VIRTUAL
} flaw;

typedef struct name_span {
    const char *chars;
    size_t length;
} name_span;

/* A canonical name being built. A virtual name's default is a name of its own, so `root` moves past each opening
 * bracket. */
typedef struct builder {
    char *chars;
    size_t length, root;
    name_span folder; /* of relative names */
    name_span urls;
} builder;

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

static bool is_control(char c)
{
    return (unsigned char)c < 0x20 || c == 0x7F;
}

static bool starts_with(name_span text, const char *prefix)
{
    size_t length = strlen(prefix);
    return text.length >= length && rmi_compare_folded_n(text.chars, prefix, length) == 0;
}

static bool is_relative(name_span text)
{
    return starts_with(text, "./") || starts_with(text, "../") || starts_with(text, ".\\") || starts_with(text, "..\\");
}

/* 0 for a name that is not a virtual one. */
static size_t virtual_prefix_length(name_span canonical)
{
    if (starts_with(canonical, "virtual/"))
        return strlen("virtual/");
    return starts_with(canonical, "local/virtual/") ? strlen("local/virtual/") : 0;
}

/* Splits "head(inside)" at the bracket that matches the last one. */
static bool split_brackets(name_span text, name_span *head, name_span *inside)
{
    if (text.length == 0 || text.chars[text.length - 1] != ')')
        return false;
    size_t depth = 0;
    for (size_t i = text.length; i-- > 0;) {
        if (text.chars[i] == ')') {
            depth++;
        } else if (text.chars[i] == '(' && --depth == 0) {
            *head = (name_span){text.chars, i};
            *inside = (name_span){text.chars + i + 1, text.length - i - 2};
            return true;
        }
    }
    return false;
}

static bool is_balanced(name_span text)
{
    size_t depth = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.chars[i] == '(')
            depth++;
        else if (text.chars[i] == ')' && depth-- == 0)
            return false;
    }
    return depth == 0;
}

/* ---- Paths ---- */

static name_span built(const builder *out)
{
    return (name_span){out->chars + out->root, out->length - out->root};
}

static flaw append(builder *out, const char *chars, size_t length)
{
    if (length > RM_MAX_NAME - out->length)
        return TOO_LONG;
    memcpy(out->chars + out->length, chars, length);
    out->length += length;
    return SOUND;
}

static flaw append_segment(builder *out, name_span segment)
{
    const char *chars = segment.chars;
    bool at_root = out->length == out->root;
    if (segment.length == 0 || (segment.length == 1 && chars[0] == '.'))
        return SOUND;
    if (segment.length == 2 && chars[0] == '.' && chars[1] == '.') {
        while (out->length > out->root && out->chars[--out->length] != '/')
            continue;
        return at_root ? ABOVE_ROOT : SOUND;
    }
    if (at_root && segment.length >= 2 && chars[1] == ':' && rmi_lower(chars[0]) >= 'a' && rmi_lower(chars[0]) <= 'z')
        return DRIVE_LETTER;
    if (!at_root && append(out, "/", 1) != SOUND)
        return TOO_LONG;
    return append(out, chars, segment.length);
}

/* Replaces what has been built since the root. */
static flaw build_path(builder *out, name_span text)
{
    out->length = out->root;
    flaw found = out->folder.length && is_relative(text) ? append(out, out->folder.chars, out->folder.length) : SOUND;
    for (size_t start = 0, end = 0; found == SOUND && start < text.length; start = ++end) {
        while (end < text.length && !is_separator(text.chars[end]))
            end++;
        found = append_segment(out, (name_span){text.chars + start, end - start});
    }
    return found == SOUND && out->length == out->root ? EMPTY : found;
}

/* ---- Brackets ---- */

static flaw take_urls(builder *out, name_span *text)
{
    name_span head, inside;
    while (split_brackets(*text, &head, &inside) &&
           (starts_with(inside, "http://") || starts_with(inside, "https://"))) {
        if (out->urls.chars)
            return TWO_URL_LISTS;
        out->urls = inside;
        *text = head;
    }
    return SOUND;
}

/* Builds a name up to its default, and leaves the default in *text. If it has none, text->chars is NULL. */
static flaw build_level(builder *out, name_span *text)
{
    flaw found = take_urls(out, text);
    if (found != SOUND)
        return found;
    name_span head, inside;
    if (split_brackets(*text, &head, &inside) && build_path(out, head) == SOUND && virtual_prefix_length(built(out))) {
        *text = inside;
        return inside.length ? SOUND : BAD_VIRTUAL;
    }
    found = build_path(out, *text);
    *text = (name_span){0};
    /* "virtual/wall(a)/" would lose its slash and then seem to have a default, which was never checked as one. */
    if (found == SOUND && split_brackets(built(out), &head, &inside) && virtual_prefix_length(built(out)))
        return BAD_VIRTUAL;
    return found;
}

static flaw build_name(builder *out, name_span text)
{
    size_t depth = 0;
    flaw found = build_level(out, &text);
    for (; found == SOUND && text.chars; depth++) {
        found = append(out, "(", 1);
        out->root = out->length;
        if (found == SOUND)
            found = build_level(out, &text);
        /* A ".." may have removed one bracket of a pair. The result must split at the same place as the text did. */
        if (found == SOUND && !is_balanced(built(out)))
            found = BAD_VIRTUAL;
    }
    for (; found == SOUND && depth > 0; depth--)
        found = append(out, ")", 1);
    return found;
}

/* ---- Entry points ---- */

static flaw find_control(name_span text)
{
    bool found = false;
    for (size_t i = 0; i < text.length; i++)
        found |= is_control(text.chars[i]);
    return found ? CONTROL_CHARACTER : SOUND;
}

/* Control characters are spelt out: they would be invisible, or break a log's lines. */
static void show_text(const char *text, rmi_text *shown)
{
    /* At the limit, it still finishes the current UTF-8 character. */
    for (; *text && shown->length < SHOWN_SIZE - ((*text & 0xC0) == 0x80 ? 8U : 12U); text++) {
        if (is_control(*text))
            rmi_text_printf(shown, "\\x%02X", (unsigned)*text);
        else
            rmi_text_append(shown, text, 1);
    }
    if (*text)
        rmi_text_append(shown, "...", 3);
}

static rm_result refuse(const char *noun, const char *text, flaw found)
{
    static const char *const causes[] = {
        [EMPTY] = "names no file",
        [CONTROL_CHARACTER] = "has a control character",
        [DRIVE_LETTER] = "has a drive letter; mount the folder, and name the file from there",
        [ABOVE_ROOT] = "climbs above the root; mount the folder that it leads to",
        [TWO_URL_LISTS] = "has two lists of URLs; write one, with ; between them",
        [BAD_VIRTUAL] = "is reserved for a virtual resource, which is written virtual/NAME or virtual/NAME(DEFAULT)",
    };
    char buffer[SHOWN_SIZE];
    rmi_text shown = rmi_text_fixed(buffer, sizeof buffer);
    show_text(text, &shown);
    if (found == TOO_LONG)
        return rm_fail(RM_ERR_LIMIT, "the %s \"%s\" is longer than %d bytes", noun, buffer, RM_MAX_NAME);
    return rm_fail(RM_ERR_NAME, "the %s \"%s\" %s", noun, buffer, causes[found]);
}

static name_span folder_of(const char *canonical)
{
    rmi_virtual_name pieces;
    size_t length = rmi_name_split_virtual(canonical, &pieces) ? (size_t)(pieces.name - canonical) + pieces.name_length
                                                               : strlen(canonical);
    while (length > 0 && canonical[--length] != '/')
        continue;
    return (name_span){canonical, length};
}

rm_result rmi_name_canonicalize(rmi_name *name, const char *text, const char *base)
{
    if (!text)
        return rm_fail(RM_ERR_ARGUMENT, "the name is NULL");
    builder out = {.chars = name->storage, .folder = base ? folder_of(base) : (name_span){0}};
    name_span whole = {text, strlen(text)};
    flaw found = find_control(whole);
    if (found == SOUND)
        found = build_name(&out, whole);
    if (found != SOUND)
        return refuse("name", text, found);
    name->storage[out.length] = '\0';
    name->chars = name->storage;
    name->length = out.length;
    name->urls = out.urls.chars;
    name->urls_length = out.urls.length;
    return RM_OK;
}

rm_result rmi_path_canonicalize(const char *noun, const char *text, char out[RM_MAX_NAME + 1])
{
    builder path = {.chars = out};
    name_span whole = {text, strlen(text)};
    flaw found = find_control(whole);
    if (found == SOUND)
        found = build_path(&path, whole);
    out[found == SOUND ? path.length : 0] = '\0';
    return found == SOUND ? RM_OK : refuse(noun, text, found);
}

bool rmi_name_split_virtual(const char *canonical, rmi_virtual_name *out)
{
    name_span head = {canonical, strlen(canonical)};
    size_t prefix = virtual_prefix_length(head);
    if (prefix == 0)
        return false;
    name_span fallback = {0};
    split_brackets(head, &head, &fallback);
    *out = (rmi_virtual_name){head.chars + prefix, head.length - prefix, fallback.chars, fallback.length};
    return true;
}
