/* The type "text": a file in any of the usual encodings, as UTF-8. */
#include <resmgr/text.h>

#include "base/wrong_content.h"
#include "common/builtin.h"
#include "types/text/encoding.h"

#include <resmgr/manager.h>

#include <string.h>

/* Sets the load's data to a text of that length, and returns its characters for the caller to fill. */
static char *new_text(rm_load *load, uint64_t length)
{
    void *body;
    rm_text *text = rmi_load_new_data(load, sizeof *text, length + 1, &body);
    if (!text)
        return NULL;
    char *chars = body;
    chars[length] = '\0';
    *text = (rm_text){chars, (size_t)length};
    return chars;
}

/* Returns the new length. */
static size_t unify_line_ends(char *chars, size_t length)
{
    size_t kept = 0;
    for (size_t i = 0; i < length; i++)
        if (chars[i] != '\r' || chars[i + 1] != '\n')
            chars[kept++] = (char)(chars[i] == '\r' ? '\n' : chars[i]);
    chars[kept] = '\0';
    return kept;
}

static void warn_of_doubts(rm_load *load, rmi_encoded_text source, rmi_transcoding outcome)
{
    rm_manager *rm = rm_load_manager(load);
    if (outcome.replaced > 0)
        rm_log(rm, RM_LOG_WARNING,
               "text \"%s\": line %zu is not in the encoding that the byte order mark names; U+FFFD stands in for "
               "what is damaged (%zu in all)",
               rm_load_name(load), outcome.first_line, outcome.replaced);
    if (rmi_resembles_utf16(source))
        rm_log(rm, RM_LOG_WARNING,
               "text \"%s\": it looks like UTF-16 but has no byte order mark, so it is read as 8-bit text; save it "
               "with one, or as UTF-8",
               rm_load_name(load));
}

static rm_result load_text(rm_load *load, void *user)
{
    (void)user;
    const char *newlines = rm_load_param(load, "rm.newlines");
    bool unify = newlines && strcmp(newlines, "lf") == 0;
    if (newlines && !unify && strcmp(newlines, "file") != 0)
        return rm_load_fail(load, RM_ERR_ARGUMENT, "the param rm.newlines can't be \"%s\"; use file or lf", newlines);
    rm_bytes file = rm_load_bytes(load);
    if (!file.data)
        return rm_last_result();
    if (rmi_is_lfs_pointer(file)) /* which is valid UTF-8; the manager adds the cause and the cure */
        return rm_load_fail(load, RM_ERR_CORRUPT, "the real text is missing");

    rmi_encoded_text source = rmi_detect_encoding(file);
    rmi_transcoding measured = rmi_convert_guessed(source, NULL, 0);
    char *chars = new_text(load, measured.length);
    if (!chars)
        return rmi_load_outcome(load, RM_ERR_NO_MEMORY);
    rm_text *text = rm_load_data(load);
    rmi_convert_guessed(source, chars, text->length);
    if (unify)
        text->length = unify_line_ends(chars, text->length);
    warn_of_doubts(load, source, measured);
    return RM_OK;
}

static rm_result clone_text(rm_load *load, const void *original, void *user)
{
    (void)user;
    const rm_text *source = original;
    char *chars = new_text(load, source->length);
    if (!chars)
        return rmi_load_outcome(load, RM_ERR_NO_MEMORY);
    if (source->length > 0)
        memcpy(chars, source->chars, source->length);
    return RM_OK;
}

static rm_result save_text(rm_writer *writer, const void *data, void *user)
{
    (void)user;
    const rm_text *text = data;
    rm_write_count(writer, text->length);
    rm_write_bytes(writer, text->chars, text->length);
    return rm_writer_status(writer);
}

static rm_result restore_text(rm_load *load, rm_reader *reader, void *user)
{
    rm_bytes saved = rm_read_bytes(reader, rm_read_count(reader, 1));
    rm_result result = rm_reader_status(reader);
    return result == RM_OK ? clone_text(load, &(rm_text){saved.data, saved.size}, user)
                           : rmi_load_outcome(load, result);
}

static rm_result register_loaders(rm_manager *rm, rm_type type)
{
    rm_loader_desc any_file = {.type = type, .load = load_text};
    rm_loader_desc txt = {.type = type, .mimetype = "text/plain", .extensions = "txt", .load = load_text};
    rm_result result = rm_register_loader(rm, &any_file);
    return result == RM_OK ? rm_register_loader(rm, &txt) : result;
}

rm_type rm_register_text(rm_manager *rm)
{
    rm_type_desc text = {.name = "text", .clone = clone_text, .save = save_text, .restore = restore_text};
    return rmi_register_once(rm, &text, register_loaders);
}
