/* A mount that cooks on demand. */
#include "cookers.h"

#define RULES "[**/*.txt]\ncook = splice\n[**/*.list]\ncook = split\n[**/*.inc]\ncook = skip\n[*.ppm]\ncook = image\n"

static rm_mount mount_project(project *p, bool watch)
{
    return must_mount(rm_mount_cooked(p->f->rm, p->desc.folder, &p->desc.cook, &(rm_mount_desc){.watch = watch}));
}

static bool shows(rm_manager *rm, rm_handle handle, const char *text)
{
    const rm_bytes *bytes = rm_status(rm, handle) == RM_OK ? rm_get(rm, handle) : NULL;
    return bytes && bytes->size == strlen(text) && memcmp(bytes->data, text, bytes->size) == 0;
}

static rm_handle start_loading(fixture *f, const char *name)
{
    return fixture_hold(f, rm_acquire_async(f->rm, rm_register_blob(f->rm), name));
}

static void files_are_cooked_when_asked_for_and_by_a_worker(void **state)
{
    fixture *f = *state;
    project p;
    open_project(&p, f, RULES);
    p.desc.cook.cache = NULL;
    put(&p, "Deep/a.txt", "<./b.inc> @");
    put(&p, "Deep/b.inc", "b");
    put(&p, "unasked.txt", "!");
    put(&p, "raw.bin", "<raw>");
    put(&p, ".env", "secret");
    mount_project(&p, false);
    assert_int_equal(count_listed(f->rm, "Deep/*"), 1);
    assert_int_equal(rm_mounts_of(f->rm, "unasked.txt", NULL, 0), 1);
    assert_int_equal(p.runs, 0);

    rm_handle handle = start_loading(f, "deep/A.txt");
    UPDATE_UNTIL(f->rm, rm_status(f->rm, handle) != RM_PENDING);
    assert_true(shows(f->rm, handle, "b Deep/a.txt"));
    assert_int_equal(p.ran_on_main, f->workers == 0);
    assert_streams_as(f->rm, "Deep/a.txt", "b Deep/a.txt");
    assert_streams_as(f->rm, "raw.bin", "<raw>");
    assert_int_equal(p.runs, 1);

    assert_null(rm_stream_open(f->rm, "unasked.txt"));
    assert_contains(rm_last_message(), "it is burnt");
    assert_null(rm_stream_open(f->rm, "Deep/b.inc"));
    assert_null(rm_stream_open(f->rm, ".env"));
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    fixture_restart(f, NULL, NULL); /* the cookers point to p */
}

static void a_mount_and_a_pack_share_their_cache(void **state)
{
    fixture *f = *state;
    project p;
    open_project(&p, f, RULES "[long.txt]\nprefix = aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa\n");
    put(&p, "long.txt", "z");
    put(&p, "dot.ppm", "P6 1 1 255\nrgb");
    build(&p);
    put(&p, "late.txt", "late");
    rm_mount mount = mount_project(&p, false);
    p.runs = 0;
    assert_streams_as(f->rm, "long.txt", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaz");
    assert_streams_as(f->rm, "late.txt", "late");
    assert_int_equal(p.runs, 1);
    const rm_image *image = rm_get(f->rm, fixture_hold(f, rm_acquire(f->rm, rm_register_image(f->rm), "dot.ppm")));
    assert_memory_equal(image->pixels, "rgb\xFF", 4);
    assert_null(rm_stream_open(f->rm, "dot.ppm"));
    assert_contains(rm_last_message(), "cooked");
    assert_ok(rm_unmount(f->rm, mount));
    assert_int_equal(build(&p).reused_files, 3);
}

static void an_output_with_another_name_is_found(void **state)
{
    fixture *f = *state;
    project p;
    open_project(&p, f, RULES);
    put(&p, "atlas.list", "./atlas.page=page;");
    put(&p, "another.list", "far/away=far;");
    rm_mount mount = mount_project(&p, false);
    assert_streams_as(f->rm, "atlas.page", "page");
    assert_int_equal(p.runs, 1);
    assert_streams_as(f->rm, "far/away", "far");
    assert_null(rm_stream_open(f->rm, "atlas.list"));
    assert_null(rm_stream_open(f->rm, "nowhere"));
    assert_int_equal(p.runs, 2);
    assert_int_equal(count_listed(f->rm, "*.list"), 0);
    assert_int_equal(count_listed(f->rm, "far/*"), 1);
    assert_int_equal(rm_mounts_of(f->rm, "far/away", NULL, 0), 1);
    assert_ok(rm_unmount(f->rm, mount));
}

static void stat_describes_the_cooked_file(void **state)
{
    fixture *f = *state;
    project p;
    open_project(&p, f, RULES "[a.txt]\nprefix = 123\nformat = f\n");
    put(&p, "a.txt", "a");
    put(&p, "deep/raw", "raw");
    put(&p, "skipped/a.inc", "");
    rm_mount mount = mount_project(&p, false);
    rm_file_stat stat;
    assert_ok(rm_stat(f->rm, "a.txt", &stat));
    assert_true(stat.size == 4 && stat.cooked && !stat.is_folder && stat.modified > 0);
    assert_ok(rm_stat(f->rm, "deep/raw", &stat));
    assert_true(stat.size == 3 && !stat.cooked);
    assert_ok(rm_stat(f->rm, "deep", &stat));
    assert_true(stat.is_folder);
    assert_result(rm_stat(f->rm, "skipped", &stat), RM_ERR_NOT_FOUND);
    assert_ok(rm_unmount(f->rm, mount));
}

static void a_change_to_a_source_an_include_or_the_rules_reloads(void **state)
{
    fixture *f = *state;
    project p;
    open_project(&p, f, RULES);
    put(&p, "a.txt", "<a.inc>");
    put(&p, "a.inc", "1");
    put(&p, "steady.txt", "steady");
    put(&p, "b.list", "side=1;");
    mount_project(&p, true);
    rm_handle a = start_loading(f, "a.txt"), steady = start_loading(f, "steady.txt"), side = start_loading(f, "side");
    rm_handle late = start_loading(f, "late.txt");
    UPDATE_UNTIL(f->rm, shows(f->rm, a, "1") && shows(f->rm, steady, "steady") && shows(f->rm, side, "1") &&
                            rm_status(f->rm, late) == RM_ERR_NOT_FOUND);
    uint32_t revision = rm_revision(f->rm, steady);

    put(&p, "a.inc", "2");
    put(&p, "b.list", "side=2;");
    put(&p, "late.txt", "late");
    UPDATE_UNTIL(f->rm, shows(f->rm, a, "2") && shows(f->rm, side, "2") && shows(f->rm, late, "late"));
    put(&p, "a.txt", "<b.inc>");
    UPDATE_UNTIL(f->rm, shows(f->rm, a, "?"));
    put(&p, "b.inc", "!");
    UPDATE_UNTIL(f->rm, strstr(rm_message(f->rm, a), "burnt"));
    put(&p, "b.inc", "3");
    UPDATE_UNTIL(f->rm, shows(f->rm, a, "3"));

    set_rules(&p, RULES "[a.txt]\ncook = splcie\n");
    UPDATE_UNTIL(f->rm, log_capture_count(&f->log, RM_LOG_ERROR, "splcie") > 0);
    set_rules(&p, RULES "[a.txt]\nprefix = >\n");
    UPDATE_UNTIL(f->rm, shows(f->rm, a, ">3"));
    assert_int_equal(rm_revision(f->rm, steady), revision);
    fixture_restart(f, NULL, NULL);
}

static void a_file_in_a_commands_depfile_is_watched(void **state)
{
    fixture *f = *state;
    project p;
    open_project(&p, f, "[a]\ncook = command\ncommand = '" SAMPLE_COMMAND "' include {in} {out} {depfile}\n");
    put(&p, "a", "a");
    scratch_write_text(f->folder, "outside", "1");
    mount_project(&p, true);
    rm_handle a = start_loading(f, "a");
    UPDATE_UNTIL(f->rm, shows(f->rm, a, "a1"));
    scratch_write_text(f->folder, "outside", "2");
    UPDATE_UNTIL(f->rm, shows(f->rm, a, "a2"));
}

static void a_mount_that_cannot_work_is_refused(void **state)
{
    fixture *f = *state;
    project p;
    open_project(&p, f, "[**]\ncook = imgae\n");
    assert_false(rm_mount_cooked(f->rm, p.desc.folder, &p.desc.cook, &(rm_mount_desc){.watch = true}).bits);
    assert_contains(rm_last_message(), "line 2");
    assert_false(rm_mount_cooked(f->rm, scratch_path(f->folder, "none"), &p.desc.cook, NULL).bits);
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(files_are_cooked_when_asked_for_and_by_a_worker),
        WITH_MANAGER(a_mount_and_a_pack_share_their_cache),
        WITH_MANAGER(an_output_with_another_name_is_found),
        WITH_MANAGER(stat_describes_the_cooked_file),
        WITH_MANAGER(a_change_to_a_source_an_include_or_the_rules_reloads),
        WORKERS_CASE(a_change_to_a_source_an_include_or_the_rules_reloads, 4, fixture_setup, fixture_teardown),
        WITH_MANAGER(a_file_in_a_commands_depfile_is_watched),
        WITH_MANAGER(a_mount_that_cannot_work_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
