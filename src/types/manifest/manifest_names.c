/* The names in a manifest: where a resource belongs, and what its references lead to. */
#include "types/manifest/manifest.h"

#include "disk/portable.h"

#include <string.h>

#define MOST_SOURCE_BYTES 16384

static bool is_virtual(const char *canonical)
{
    return rmi_starts_with(canonical, "virtual/") || rmi_starts_with(canonical, "local/virtual/");
}

/* ---- Places ---- */

rm_metadata rmi_metadata_or_default(const rm_metadata *given)
{
    return (rm_metadata){.author = given->author && *given->author ? given->author : "Anonymous",
                         .category = given->category ? given->category : "unsorted",
                         .name = given->name ? given->name : "",
                         .version = given->version && *given->version ? given->version : "1.0",
                         .type = given->type ? given->type : ""};
}

static rm_result check_no_folders(const char *field, const char *value)
{
    if (strpbrk(value, "/\\"))
        return rm_fail(RM_ERR_NAME, "%s=\"%s\" may not contain / or \\; only a category names folders", field, value);
    return RM_OK;
}

static rm_result check_folders(const char *field, const char *value)
{
    if (*value == '/' || *value == '\\' || rmi_has_part_of_dots(value))
        return rm_fail(RM_ERR_NAME, "%s=\"%s\" would lead out of its folder", field, value);
    return RM_OK;
}

static rm_result write_place(const rm_metadata *given, const char *extension, char out[RMI_NAME_SIZE])
{
    rm_metadata m = rmi_metadata_or_default(given);
    if (!*m.name)
        return rm_fail(RM_ERR_NAME, "a resource needs a name, such as name=\"pit\"");
    if (check_no_folders("author", m.author) || check_no_folders("name", m.name) ||
        check_no_folders("version", m.version) || check_no_folders("type", m.type) ||
        check_no_folders("extension", extension) || check_folders("author", m.author) ||
        check_folders("category", m.category))
        return RM_ERR_NAME;

    char joined[RMI_NAME_SIZE];
    rmi_text text = rmi_text_fixed(joined, sizeof joined);
    rmi_text_printf(&text, "%s/%s%s%s-%s%s%s.%s", m.author, m.category, *m.category ? "/" : "", m.name, m.version,
                    *m.type ? "." : "", m.type, extension);
    if (text.cut)
        return rm_fail(RM_ERR_LIMIT, "the place of \"%.40s\" is longer than %d bytes", m.name, RM_MAX_NAME);
    rm_result result = rm_normalize_name(joined, out);
    if (result == RM_OK && is_virtual(out))
        return rm_fail(RM_ERR_NAME, "\"%s\" would be the name of a virtual resource; choose another author", out);
    return result;
}

rm_result rm_manifest_place(const rm_metadata *metadata, char out[RM_MAX_NAME + 1])
{
    if (!metadata || !out)
        return rm_fail(RM_ERR_ARGUMENT, "rm_manifest_place: metadata or out is NULL");
    return write_place(metadata, "xml", out);
}

rm_result rmi_graphic_place(const rm_metadata *metadata, const char *extension, char out[RMI_NAME_SIZE])
{
    rm_metadata graphic = *metadata;
    graphic.type = "aatex";
    return write_place(&graphic, extension && *extension ? extension : "png", out);
}

size_t rmi_type_in_file_name(const char *file_name, const rm_metadata *metadata, const char **type)
{
    const char *start = file_name + rmi_folder_length(file_name);
    *type = "";
    if (!rmi_ends_with(start, ".xml"))
        return 0;
    const char *end = start + strlen(start) - strlen(".xml");

    /* A version may contain dots, as in "pit-1.beta.xml", so skip it if the file's name has it. */
    size_t name_length = strlen(metadata->name);
    bool has_version = rmi_starts_with(start, metadata->name) && start[name_length] == '-' &&
                       rmi_starts_with(start + name_length + 1, metadata->version);
    if (has_version)
        start += name_length + 1 + strlen(metadata->version);
    const char *word = end;
    while (word > start && word[-1] != '.')
        word--;
    if (word <= start || (!has_version && *word >= '0' && *word <= '9'))
        return 0;
    *type = word;
    return (size_t)(end - word);
}

/* ---- References ---- */

bool rmi_is_relative(const char *source)
{
    size_t dots = strspn(source, ".");
    return (dots == 1 || dots == 2) && (source[dots] == '/' || source[dots] == '\\');
}

/* Part of a src attribute. It is not NUL-terminated. */
typedef struct name_piece {
    const char *chars;
    size_t length;
} name_piece;

static rm_result normalize_piece(name_piece text, const char *base, char out[RMI_NAME_SIZE])
{
    char buffer[2 * RMI_NAME_SIZE];
    rmi_text joined = rmi_text_fixed(buffer, sizeof buffer);
    rmi_text_append(&joined, base, rmi_is_relative(text.chars) ? rmi_folder_length(base) : 0);
    rmi_text_append(&joined, text.chars, text.length);
    if (joined.cut)
        return rm_fail(RM_ERR_LIMIT, "the name \"%.40s...\" is longer than %d bytes", text.chars, RM_MAX_NAME);
    return rm_normalize_name(buffer, out);
}

/* The length of the "(...)" at the end of a piece, or 0 if there is none. */
static size_t final_brackets(name_piece text)
{
    size_t open = 0, length = 0;
    do {
        if (length == text.length)
            return 0;
        char c = text.chars[text.length - ++length];
        open += c == ')';
        open -= c == '(' && open > 0;
    } while (open > 0);
    return length > 1 ? length : 0;
}

/* If text ends in "(http...)", moves that to urls. Only the outermost counts. */
static void split_urls(name_piece *text, name_piece *urls)
{
    size_t length = final_brackets(*text);
    const char *start = text->chars + text->length - length;
    if (length > 0 && urls->length == 0 &&
        (rmi_starts_with(start, "(http://") || rmi_starts_with(start, "(https://"))) {
        *urls = (name_piece){start, length};
        text->length -= length;
    }
}

/* If text is a virtual with a default, writes the virtual to head and leaves the default in text. */
static bool split_default(name_piece *text, const char *base, char head[RMI_NAME_SIZE])
{
    size_t length = final_brackets(*text);
    name_piece before = {text->chars, text->length - length};
    if (length == 0 || normalize_piece(before, base, head) != RM_OK || !is_virtual(head))
        return false;
    *text = (name_piece){before.chars + before.length + 1, length - 2};
    return true;
}

rm_result rmi_resolve_source(const char *source, const char *base, rmi_text *name, char path[RMI_NAME_SIZE])
{
    name_piece text = {source, strlen(source)}, urls = {"", 0};
    size_t start = name->length, depth = 0;
    if (text.length > MOST_SOURCE_BYTES)
        return rm_fail(RM_ERR_LIMIT, "a name and its URLs are longer than %d bytes", MOST_SOURCE_BYTES);
    for (split_urls(&text, &urls); split_default(&text, base, path); split_urls(&text, &urls), depth++) {
        rmi_text_printf(name, "%s(", path);
        if (name->length - start > RM_MAX_NAME)
            return rm_fail(RM_ERR_LIMIT, "a virtual name and its defaults are longer than %d bytes", RM_MAX_NAME);
    }
    rm_result result = normalize_piece(text, base, path);
    if (result != RM_OK)
        return result;
    rmi_text_append(name, path, strlen(path));
    for (; depth > 0; depth--)
        rmi_text_append(name, ")", 1);
    rmi_text_append(name, urls.chars, urls.length);
    if (is_virtual(path))
        path[0] = '\0';
    if (name->cut)
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for a name");
    return rm_hash_name(name->chars + start) ? RM_OK : rm_last_result();
}
