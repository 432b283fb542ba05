/* A watched archive that is replaced. */
#include "archives.h"

#include "sources/archive/archive_watch.h"

static const rm_memory_file before[] = {{"same.txt", "same", 4}, {"changed.txt", "old", 3}, {"gone.txt", "gone", 4}};
static const rm_memory_file after[] = {{"added.txt", "added", 5}, {"changed.txt", "new", 3}, {"same.txt", "same", 4}};

static bool shows(rm_manager *rm, rm_handle handle, const char *text)
{
    const rm_bytes *bytes = rm_get(rm, handle);
    return bytes && bytes->size == strlen(text) && memcmp(bytes->data, text, bytes->size) == 0;
}

static const char *watch_first_version(fixture *f, const archive_kind *kind, bool map)
{
    fixture_restart(f, NULL, NULL);
    const char *path = scratch_path(f->folder, "archive");
    assert_ok(write_archive(kind, path, before, COUNT_OF(before)));
    must_mount(rm_mount_path(f->rm, path, &(rm_mount_desc){.watch = true, .map = map}));
    return path;
}

static void only_what_changed_reloads_and_open_streams_keep_the_old_file(void **state)
{
    fixture *f = *state;
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        const char *path = watch_first_version(f, kind, (kind - archive_kinds) % 2 == 1);
        rm_type blob = rm_register_blob(f->rm);
        rm_handle same = fixture_hold(f, rm_acquire(f->rm, blob, "same.txt")),
                  changed = fixture_hold(f, rm_acquire(f->rm, blob, "changed.txt"));
        rm_handle added = fixture_hold(f, rm_acquire(f->rm, blob, "added.txt"));
        uint32_t revision = rm_revision(f->rm, same);
        rm_stream *stream = rm_stream_open(f->rm, "changed.txt");
        assert_result(rm_status(f->rm, added), RM_ERR_NOT_FOUND);

        assert_ok(write_archive(kind, path, after, COUNT_OF(after)));
        UPDATE_UNTIL(f->rm, shows(f->rm, changed, "new") && shows(f->rm, added, "added"));
        assert_int_equal(rm_revision(f->rm, same), revision);
        assert_int_equal(rm_mounts_of(f->rm, "gone.txt", NULL, 0), 0);
        char text[4] = "";
        size_t got;
        assert_ok(rm_stream_read(stream, text, 3, &got));
        assert_string_equal(text, "old");
        rm_stream_close(stream);
    }
}

static void a_half_written_archive_is_waited_for(void **state)
{
    fixture *f = *state;
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        size_t size;
        assert_ok(write_archive(kind, scratch_path(f->folder, "next"), after, COUNT_OF(after)));
        char *next = slurp_file(scratch_path(f->folder, "next"), &size);
        watch_first_version(f, kind, false);
        log_capture_clear(&f->log);
        rm_handle changed = fixture_hold(f, rm_acquire(f->rm, rm_register_blob(f->rm), "changed.txt"));

        scratch_remove(f->folder, "archive");
        scratch_write(f->folder, "archive", next, size - 5);
        UPDATE_UNTIL(f->rm, log_capture_count(&f->log, RM_LOG_WARNING, "until it is whole") > 0);
        assert_true(shows(f->rm, changed, "old"));
        assert_streams_as(f->rm, "gone.txt", "gone");

        scratch_write(f->folder, "archive", next, size);
        UPDATE_UNTIL(f->rm, shows(f->rm, changed, "new"));
        free(next);
    }
}

static void a_load_that_failed_during_a_rewrite_recovers_though_its_file_is_the_same(void **state)
{
    fixture *f = *state;
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        const char *path = watch_first_version(f, kind, false);
        scratch_write_text(f->folder, "archive", "");
        rm_handle same = fixture_hold(f, rm_acquire(f->rm, rm_register_blob(f->rm), "same.txt"));
        assert_result(rm_status(f->rm, same), RM_ERR_IO);
        assert_ok(write_archive(kind, path, after, COUNT_OF(after)));
        UPDATE_UNTIL(f->rm, shows(f->rm, same, "same"));
    }
}

static void poll_alone_watches_an_archive_as_it_does_a_folder(void **state)
{
    fixture *f = *state;
    const char *path = scratch_path(f->folder, "archive");
    assert_ok(write_archive(archive_kinds, path, before, COUNT_OF(before)));
    must_mount(rm_mount_path(f->rm, path, &(rm_mount_desc){.poll = true}));
    rm_handle changed = fixture_hold(f, rm_acquire(f->rm, rm_register_blob(f->rm), "changed.txt"));
    rm_handle gone = fixture_hold(f, rm_acquire(f->rm, rm_register_blob(f->rm), "gone.txt"));
    assert_ok(write_archive(archive_kinds, path, after, COUNT_OF(after)));
    UPDATE_UNTIL(f->rm, shows(f->rm, changed, "new") && strstr(rm_message(f->rm, gone), "not found"));
}

/* ---- What one poll does ---- */

typedef struct reports {
    size_t polls_with_more_to_do, any;
    char names[64];
} reports;

static void note_report(const rm_change *change, void *context)
{
    reports *seen = context;
    size_t length = strlen(seen->names);
    if (change->kind == RM_CHANGE_ANY)
        seen->any++;
    else
        snprintf(seen->names + length, sizeof seen->names - length, "%s ", change->name);
}

static reports poll_until_replaced(rmi_archive_watch *watch)
{
    reports seen = {0};
    rm_source_poll poll = {.report = note_report, .context = &seen};
    for (test_wait wait = {0}; !seen.any && !*seen.names;) {
        if (rmi_archive_watch_poll(watch, &poll) == 0)
            seen.polls_with_more_to_do++;
        else
            keep_waiting(&wait, "a report", __FILE__, __LINE__);
    }
    return seen;
}

static void a_large_archive_is_replaced_in_many_polls_which_name_what_changed(void **state)
{
    fixture *f = *state;
    enum { COUNT = 20000 };
    static rm_memory_file files[COUNT];
    static char names[COUNT][8];
    const char *path = scratch_path(f->folder, "archive");
    for (const archive_kind *kind = archive_kinds; kind->name; kind++) {
        if (kind->is_pack ? kind->codec != RM_CODEC_STORE : kind->method != ZIP_STORED)
            continue;
        for (int i = 0; i < COUNT; i++) {
            snprintf(names[i], sizeof names[i], "%d", i);
            files[i] = (rm_memory_file){names[i], "old", 3};
        }
        assert_ok(write_archive(kind, path, files, COUNT));
        rmi_archive *first;
        rmi_archive_place place = {.path = path};
        assert_ok(rmi_archive_open(f->rm, kind->is_pack ? &rmi_pack_format : &rmi_zip_format, &place, "a", &first));
        rmi_archive_watch *watch = rmi_archive_watch_create(first, &place);
        rmi_archive_release(first);

        files[7].data = "new";
        files[COUNT - 1].name = "added";
        assert_ok(write_archive(kind, path, files, COUNT));
        reports seen = poll_until_replaced(watch);
        assert_string_equal(seen.names, "7 added 19999 ");
        assert_int_equal(seen.any, 0);
        assert_true(seen.polls_with_more_to_do >= COUNT / 2000);

        assert_ok(write_archive(kind, path, files, 1));
        seen = poll_until_replaced(watch);
        assert_true(seen.any == 1 && !*seen.names);
        rmi_archive_watch_destroy(watch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(only_what_changed_reloads_and_open_streams_keep_the_old_file),
        WITH_EACH_MANAGER(a_half_written_archive_is_waited_for),
        WITH_EACH_MANAGER(a_load_that_failed_during_a_rewrite_recovers_though_its_file_is_the_same),
        WITH_EACH_MANAGER(poll_alone_watches_an_archive_as_it_does_a_folder),
        WITH_MANAGER(a_large_archive_is_replaced_in_many_polls_which_name_what_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
