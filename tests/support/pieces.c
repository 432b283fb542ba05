/* The type of piece, whose file lists what it holds. */
#include "pieces.h"

static rm_result obey(rm_load *load, char order, const char *name)
{
    rm_bytes side_file;
    if (order == '<')
        return rm_load_read(load, name, &side_file);
    rm_depend_kind kind = order == '?' ? RM_DEPEND_OPTIONAL : order == '~' ? RM_DEPEND_SOFT : RM_DEPEND_HARD;
    rm_handle other = rm_load_depend_ex(load, &(rm_request){.type = rm_load_type(load), .name = name}, kind);
    return order == '=' && !rm_load_get(load, other) ? rm_last_result() : RM_OK;
}

static rm_result load_piece(rm_load *load, void *user)
{
    (void)user;
    char text[256], word[64];
    rm_bytes file = rm_load_bytes(load);
    snprintf(text, sizeof text, "%.*s", (int)file.size, file.size ? (const char *)file.data : "");
    int length;
    for (const char *next = text; sscanf(next, "%63s%n", word, &length) == 1; next += length) {
        rm_result result = obey(load, word[0], word + 1);
        if (result != RM_OK)
            return result;
    }
    static char data;
    rm_load_set_data(load, &data, PIECE_BYTES);
    return RM_OK;
}

static rm_result finalize_piece(rm_load *load, void *user)
{
    (void)load;
    (void)user;
    return RM_OK;
}

fixture *with_pieces(void **state, ...)
{
    fixture *f = *state;
    rm_type type = rm_register_type(f->rm, &(rm_type_desc){.name = "piece", .finalize = finalize_piece});
    assert_ok(rm_register_loader(f->rm, &(rm_loader_desc){.type = type, .load = load_piece}));
    assert_ok(rm_set_keep_ms(f->rm, type, RM_FOREVER));
    va_list files;
    va_start(files, state);
    for (const char *file; (file = va_arg(files, const char *)) != NULL;) {
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(file, "="), file);
        scratch_write_text(f->folder, name, strchr(file, '=') + 1);
    }
    va_end(files);
    return f;
}

rm_type piece_type(rm_manager *rm)
{
    return rm_find_type(rm, "piece");
}

rm_handle hold_piece(rm_manager *rm, const char *name)
{
    rm_handle handle = rm_acquire(rm, piece_type(rm), name);
    assert_ok(rm_status(rm, handle));
    return handle;
}
