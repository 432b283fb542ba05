/* The type "text": a file as UTF-8. */
#include <resmgr/text.h>

#include "base/utf8.h"
#include "base/wrong_content.h"
#include "common/builtin.h"
#include "types/text/decode.h"

#include <resmgr/manager.h>

#include <string.h>

/* Sets the load's data to a text of that length, and returns its characters for the caller to fill. */
static char *new_text(rm_load *load, size_t length)
{
    void *body;
    rm_text *text = rmi_load_new_data(load, sizeof *text, (uint64_t)length + 1, &body);
    if (!text)
        return NULL;
    char *chars = body;
    chars[length] = '\0';
    *text = (rm_text){chars, length};
    return chars;
}

static rm_result copy_text(rm_load *load, rm_bytes utf8)
{
    char *chars = new_text(load, utf8.size);
    if (chars && utf8.size > 0)
        memcpy(chars, utf8.data, utf8.size);
    return chars ? RM_OK : RM_ERR_NO_MEMORY;
}

/* ---- Loading ---- */

/* UTF-16 with no byte order mark is often valid UTF-8 as well, with NULs between its letters. A NUL at the end is no
 * sign of that, nor is a single NUL in a file of odd size. */
static rm_result refuse_unmarked_utf16(rm_bytes file)
{
    const char *chars = file.data, *end = chars + file.size;
    while (end > chars && end[-1] == '\0')
        end--;
    const char *nul = memchr(chars, '\0', (size_t)(end - chars));
    if (!nul || (file.size % 2 == 1 && !memchr(nul + 1, '\0', (size_t)(end - nul - 1))))
        return RM_OK;
    size_t line = 1;
    for (const char *c = chars; c + 1 < nul; c++)
        line += *c == '\n';
    return rm_fail(RM_ERR_CORRUPT,
                   "line %zu has a NUL byte, as UTF-16 without a byte order mark has; save the file as UTF-8, or name "
                   "its encoding in a param such as rm.encoding=UTF-16LE",
                   line);
}

static rm_result read_undeclared(rm_load *load, rm_bytes file)
{
    rm_result result = refuse_unmarked_utf16(file);
    if (result == RM_OK)
        result = rmi_require_utf8(file,
                                  "save the file as UTF-8, or name its encoding in a param such as rm.encoding=CP1252");
    return result == RM_OK ? copy_text(load, file) : result;
}

static rm_result read_declared(rm_load *load, rm_bytes file, const char *encoding)
{
    size_t length;
    rm_result result = rmi_measure_decoded(file, encoding, &length);
    if (result != RM_OK)
        return result;
    char *chars = new_text(load, length);
    return chars ? rmi_decode(file, encoding, chars, length) : RM_ERR_NO_MEMORY;
}

static void unify_line_ends(rm_text *text)
{
    char *chars = (char *)text->chars;
    size_t kept = 0;
    for (size_t i = 0; i < text->length; i++)
        if (chars[i] != '\r' || chars[i + 1] != '\n')
            chars[kept++] = (char)(chars[i] == '\r' ? '\n' : chars[i]);
    chars[kept] = '\0';
    text->length = kept;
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

    /* A mark outranks the param, so that a file still loads after someone has saved it again in another editor. */
    const char *encoding = rmi_take_byte_order_mark(&file);
    if (!encoding)
        encoding = rm_load_param(load, "rm.encoding");
    rm_result result = encoding ? read_declared(load, file, encoding) : read_undeclared(load, file);
    if (result == RM_OK && unify)
        unify_line_ends(rm_load_data(load));
    return rmi_load_outcome(load, result);
}

/* ---- Copies, and saved banks ---- */

static rm_result clone_text(rm_load *load, const void *original, void *user)
{
    (void)user;
    const rm_text *text = original;
    return rmi_load_outcome(load, copy_text(load, (rm_bytes){text->chars, text->length}));
}

/* A text that the host has spoiled is written as it is, since failing would cost the player the rest of the save. */
static rm_result save_text(rm_writer *writer, const void *data, void *rm)
{
    const rm_text *text = data;
    if (!rmi_is_utf8((const uint8_t *)text->chars, text->length))
        rm_log(rm, RM_LOG_ERROR, "an edited text is not UTF-8, so it can't be restored from the bank being saved");
    rm_write_count(writer, text->length);
    rm_write_bytes(writer, text->chars, text->length);
    return rm_writer_status(writer);
}

static rm_result restore_text(rm_load *load, rm_reader *reader, void *user)
{
    (void)user;
    rm_bytes saved = rm_read_bytes(reader, rm_read_count(reader, 1));
    rm_result result = rm_reader_status(reader);
    if (result == RM_OK)
        result = rmi_require_utf8(saved, "the saved text is damaged");
    return rmi_load_outcome(load, result == RM_OK ? copy_text(load, saved) : result);
}

/* ---- Registering ---- */

static rm_result register_text_loaders(rm_manager *rm, rm_type type)
{
    rm_loader_desc any_file = {.type = type, .load = load_text};
    rm_loader_desc txt = {.type = type, .mimetype = "text/plain", .extensions = "txt", .load = load_text};
    rm_result result = rm_register_loader(rm, &any_file);
    return result == RM_OK ? rm_register_loader(rm, &txt) : result;
}

rm_type rm_register_text(rm_manager *rm)
{
    rm_type_desc text = {.name = "text", .clone = clone_text, .save = save_text, .restore = restore_text, .user = rm};
    return rmi_register_once(rm, &text, register_text_loaders);
}
