/* The calls of load.h that few loaders need: parts of several types, side files, and what a finalize may do. */
#include "files.h"

static int one = 1, two = 2;

static rm_type add_type(fixture *f, rm_type_desc type, rm_loader_desc loader)
{
    loader.type = rm_register_type(f->rm, &type);
    assert_ok(rm_register_loader(f->rm, &loader));
    return loader.type;
}

static void assert_fails(rm_manager *rm, rm_handle handle, rm_result result, const char *words)
{
    assert_contains(rm_message(rm, handle), words);
    assert_result(rm_status(rm, handle), result);
}

/* ---- Parts ---- */

/* Offers its user pointer as the glyph that its file names, and again, which is harmless unless the data differs. */
static rm_result load_sheet(rm_load *load, void *glyph)
{
    rm_bytes file = rm_load_bytes(load);
    char name[16];
    snprintf(name, sizeof name, "%.*s", (int)file.size, (const char *)file.data);
    rm_type type = rm_find_type(rm_load_manager(load), "glyph");
    rm_load_set_data(load, glyph, 0);
    rm_result result = rm_load_add_part(load, name, type, glyph);
    return result == RM_OK ? rm_load_add_part(load, name, type, strcmp(name, "twice") == 0 ? name : glyph) : result;
}

static rm_result load_nothing(rm_load *load, void *user)
{
    (void)user;
    return rm_load_fail(load, RM_ERR_CORRUPT, "it is of another kind");
}

static void a_part_is_sought_in_each_type_that_may_read_its_file(void **state)
{
    fixture *f = *state;
    rm_type glyph = rm_register_type(f->rm, &(rm_type_desc){.name = "glyph"});
    add_type(f, (rm_type_desc){"font"}, (rm_loader_desc){.load = load_sheet, .user = &one});
    add_type(f, (rm_type_desc){"atlas"},
             (rm_loader_desc){.extensions = "atlas", .mimetype = "x/atlas", .load = load_sheet, .user = &two});
    add_type(f, (rm_type_desc){"picky"}, (rm_loader_desc){.load = load_nothing});
    scratch_write_text(f->folder, "sheet", "a");
    scratch_write_text(f->folder, "ui.atlas", "a");

    assert_ptr_equal(rm_get(f->rm, fixture_hold(f, rm_acquire_ex(f->rm, &(rm_request){glyph, "sheet", .part = "a"}))),
                     &one);
    assert_ptr_equal(
        rm_get(f->rm, fixture_hold(f, rm_acquire_ex(f->rm, &(rm_request){glyph, "ui.atlas", .part = "a"}))), &two);
    rm_request labelled = {glyph, "sheet", .mimetype = "x/atlas", .part = "a"};
    assert_ptr_equal(rm_get(f->rm, fixture_hold(f, rm_acquire_ex(f->rm, &labelled))), &two);
}

static void a_part_has_one_type_and_one_value(void **state)
{
    fixture *f = *state;
    rm_register_type(f->rm, &(rm_type_desc){.name = "glyph"});
    rm_type font = add_type(f, (rm_type_desc){"font"}, (rm_loader_desc){.load = load_sheet, .user = &one});
    scratch_write_text(f->folder, "good", "a");
    scratch_write_text(f->folder, "bad", "twice");
    assert_fails(f->rm, fixture_hold(f, rm_acquire_ex(f->rm, &(rm_request){font, "good", .part = "a"})),
                 RM_ERR_NOT_FOUND, "that part is a glyph");
    assert_fails(f->rm, fixture_hold(f, rm_acquire(f->rm, font, "bad")), RM_ERR_EXISTS,
                 "there is a part \"twice\" already");
}

/* ---- Files ---- */

static rm_result load_side_file(rm_load *load, void *user)
{
    (void)user;
    rm_bytes side;
    rm_result result = rm_load_read(load, "./side", &side);
    char *text = result == RM_OK ? rm_load_alloc(load, 64) : NULL;
    if (!text)
        return rm_last_result();
    snprintf(text, 64, "%.*s, %s", (int)side.size, (const char *)side.data,
             rm_load_path(load) ? "on disk" : rm_result_name(rm_last_result()));
    rm_load_set_data(load, text, 0);
    return RM_OK;
}

static void a_file_in_memory_has_side_files_but_no_path(void **state)
{
    fixture *f = *state;
    static _Alignas(16) const char side[] = "aligned"; /* so it is lent, and not copied */
    must_mount(rm_mount_memory(f->rm, (rm_memory_file[]){TEXT_FILE("a/own", ""), TEXT_FILE("a/side", side)}, 2, NULL));
    rm_type type = add_type(f, (rm_type_desc){"shader"}, (rm_loader_desc){.load = load_side_file});
    assert_string_equal(rm_get(f->rm, fixture_hold(f, rm_acquire(f->rm, type, "a/own"))),
                        "aligned, RM_ERR_UNSUPPORTED");
}

/* ---- Results and finalizing ---- */

static rm_result load_minus_one(rm_load *load, void *user)
{
    (void)load, (void)user;
    return (rm_result)-1;
}

static void a_number_that_is_no_result_fails_the_load(void **state)
{
    fixture *f = *state;
    rm_type type = add_type(f, (rm_type_desc){"odd"}, (rm_loader_desc){.load = load_minus_one});
    scratch_write_text(f->folder, "a", "");
    assert_fails(f->rm, fixture_hold(f, rm_acquire(f->rm, type, "a")), RM_ERR_ARGUMENT,
                 "returned -1, which is no rm_result");
}

typedef struct upload {
    rm_result read, bytes, depend, alias;
    int unloads;
} upload;

static void count_unload(void *data, void *user)
{
    (void)user;
    ((upload *)data)->unloads++;
}

static rm_result load_upload(rm_load *load, void *user)
{
    rm_load_set_data(load, user, 10);
    rm_load_set_unload(load, count_unload, NULL);
    return RM_OK;
}

static rm_result finalize_upload(rm_load *load, void *user)
{
    upload *seen = user;
    seen->read = rm_load_read(load, "a", &(rm_bytes){0});
    seen->bytes = rm_load_bytes(load).data ? RM_OK : rm_last_result();
    seen->depend = rm_load_depend(load, rm_load_type(load), "a").bits ? RM_OK : rm_last_result();
    seen->alias = rm_load_alias(load, rm_null_handle());
    rm_load_set_data(load, rm_load_data(load), 5000);
    return RM_OK;
}

static void a_finalize_reads_no_files_but_may_restate_the_size(void **state)
{
    fixture *f = *state;
    upload seen = {0};
    rm_type type = add_type(f, (rm_type_desc){"texture", .finalize = finalize_upload, .user = &seen},
                            (rm_loader_desc){.load = load_upload, .user = &seen});
    scratch_write_text(f->folder, "a", "text");
    rm_handle handle = fixture_hold(f, rm_acquire(f->rm, type, "a"));
    assert_ptr_equal(rm_get(f->rm, handle), &seen);
    assert_int_equal(rm_get_stats(f->rm, type).bytes, 5000);
    assert_result(seen.read, RM_ERR_ARGUMENT);
    assert_result(seen.bytes, RM_ERR_ARGUMENT);
    assert_result(seen.depend, RM_ERR_ARGUMENT);
    assert_result(seen.alias, RM_ERR_ARGUMENT);
    fixture_restart(f, NULL, NULL);
    assert_int_equal(seen.unloads, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(a_part_is_sought_in_each_type_that_may_read_its_file),
        WITH_MANAGER(a_part_has_one_type_and_one_value),
        WITH_MANAGER(a_file_in_memory_has_side_files_but_no_path),
        WITH_MANAGER(a_number_that_is_no_result_fails_the_load),
        WITH_MANAGER(a_finalize_reads_no_files_but_may_restate_the_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
