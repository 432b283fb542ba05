/* What a look-up costs, in calls to the file system and in memory. Games probe for files, so a miss must be cheap. */
#include "disk_calls.h"
#include "files.h"

#include "base/os/thread.h"

#include <unistd.h>

static size_t names_listed;

static rm_result find_logo(const char *name, rm_file_info *info, void *user)
{
    (void)info, (void)user;
    return strcmp(name, "ui/logo.txt") == 0 ? RM_OK : RM_ERR_NOT_FOUND;
}

static rm_result open_logo(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    (void)file;
    return find_logo(request->name, info, user);
}

static rm_result read_nothing(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)file, (void)offset, (void)buffer, (void)size, (void)user;
    return RM_OK;
}

static rm_result list_logo(const char *folder, bool (*visit)(const char *, uint64_t, void *), void *context, void *gate)
{
    (void)folder;
    if (gate)
        gate_pass(gate);
    names_listed++;
    rm_fail(RM_ERR_IO, "a source may set errors meanwhile");
    visit("ui/logo.txt", 0, context);
    return RM_OK;
}

static rm_mount mount_logo(rm_manager *rm, test_gate *gate)
{
    rm_source_desc source = {.label = "the logo",
                             .find = find_logo,
                             .open = open_logo,
                             .read = read_nothing,
                             .list = list_logo,
                             .user = gate};
    rm_mount mount = must_mount(rm_mount_source(rm, &source, NULL));
    names_listed = 0;
    return mount;
}

static void a_probe_lists_nothing_until_its_message_is_read(void **state)
{
    fixture *f = *state;
    mount_logo(f->rm, NULL);
    assert_int_equal(rm_mounts_of(f->rm, "ui/logo.tx", NULL, 0), 0);
    assert_null(rm_stream_open(f->rm, "ui/logo.txx"));
    assert_int_equal(names_listed, 0);
    for (int reads = 0; reads < 2; reads++) {
        assert_contains(rm_last_message(), "stream \"ui/logo.txx\": not found in the logo");
        assert_string_equal(strchr(rm_last_message(), ';'), "; did you mean \"ui/logo.txt\"?");
        assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    }
    assert_int_equal(names_listed, 1);
}

static void failed_loads_get_their_hints_when_read_and_a_few_in_the_log(void **state)
{
    enum { MISSES = 400 };
    fixture *f = *state;
    mount_logo(f->rm, NULL);
    rm_type text = rm_register_text(f->rm);
    uint64_t start_us = rmi_now_us();
    for (int i = 0; i < MISSES; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "ui/logo.t%c%c", 'a' + i % 20, 'a' + i / 20);
        assert_ok(rm_release(f->rm, rm_acquire(f->rm, text, name)));
    }
    size_t earned = (size_t)((rmi_now_us() - start_us) / 250000); /* the log gets 8 hints, and then four a second */
    assert_in_range(names_listed, 1, 10 + earned);
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, "did you mean"), names_listed);
    assert_int_equal(log_capture_count(&f->log, RM_LOG_WARNING, "not found"), MISSES);

    rm_handle typo = rm_acquire(f->rm, text, "ui/lgoo.txt");
    assert_contains(rm_last_message(), "did you mean \"ui/logo.txt\"?");
    assert_contains(rm_message(f->rm, typo), "did you mean \"ui/logo.txt\"?");
    assert_ok(rm_release(f->rm, typo));
}

static void a_message_can_be_read_after_an_unmount_or_the_managers_end(void **state)
{
    fixture *f = *state;
    rm_mount mount = mount_logo(f->rm, NULL);
    assert_null(rm_stream_open(f->rm, "ui/logo.txx"));
    assert_ok(rm_unmount(f->rm, mount));
    assert_contains(rm_last_message(), "not found in the logo");

    mount_logo(f->rm, NULL);
    assert_null(rm_stream_open(f->rm, "ui/logo.txx"));
    rm_destroy(f->rm);
    f->rm = NULL;
    assert_all_freed(&f->memory);
    assert_contains(rm_last_message(), "not found in the logo");
    assert_int_equal(names_listed, 0);
}

static void *miss_and_read(void *rm)
{
    rm_stream_open(rm, "ui/logo.txx");
    return strstr(rm_last_message(), "did you mean") ? rm : NULL;
}

static void *open_gate_soon(void *gate)
{
    rmi_sleep_us(20000); /* the test passes whenever it opens; this only makes the overlap likely */
    gate_open(gate);
    return NULL;
}

static void destroying_the_manager_waits_for_another_threads_hint(void **state)
{
    fixture *f = *state;
    test_gate gate;
    gate_init(&gate);
    mount_logo(f->rm, &gate);
    pthread_t reader, opener;
    assert_int_equal(pthread_create(&reader, NULL, miss_and_read, f->rm), 0);
    gate_await(&gate, 1);
    assert_int_equal(pthread_create(&opener, NULL, open_gate_soon, &gate), 0);
    rm_destroy(f->rm);
    f->rm = NULL;
    assert_all_freed(&f->memory);
    void *hinted;
    pthread_join(reader, &hinted);
    pthread_join(opener, NULL);
    assert_non_null(hinted);
    gate_destroy(&gate);
}

static void a_look_up_takes_one_status_a_folder_and_resolves_only_links(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "ui/logo.txt", "logo");
    assert_int_equal(symlink("logo.txt", scratch_path(f->folder, "ui/link.txt")), 0);
    make_old(scratch_path(f->folder, "ui"));
    make_old(scratch_root(f->folder));
    assert_streams_as(f->rm, "ui/logo.txt", "logo");
    take_disk_calls();

    assert_null(rm_stream_open(f->rm, "ui/logo.png"));
    assert_memory_equal((disk_calls[]){take_disk_calls()}, &(disk_calls){.statuses = 2}, sizeof(disk_calls));
    assert_streams_as(f->rm, "ui/logo.txt", "logo");
    assert_memory_equal((disk_calls[]){take_disk_calls()}, &(disk_calls){.statuses = 3}, sizeof(disk_calls));
    assert_streams_as(f->rm, "ui/link.txt", "logo");
    assert_int_not_equal(take_disk_calls().resolutions, 0);
}

static void a_folder_that_is_being_written_to_is_not_listed_for_each_miss(void **state)
{
    enum { FILES = 1500, WRITES = 300 };
    fixture *f = *state;
    make_old_files(f->folder, "tile%d", FILES);
    take_disk_calls();
    uint64_t start_us = rmi_now_us();
    for (int i = 0; i < WRITES; i++) {
        char made[32], asked[32];
        (void)snprintf(made, sizeof made, "Save%d", i);
        (void)snprintf(asked, sizeof asked, "SAVE%d", i);
        assert_int_equal(rm_mounts_of(f->rm, asked, NULL, 0), 0);
        scratch_write_text(f->folder, made, "");
        assert_int_equal(rm_mounts_of(f->rm, asked, NULL, 0), 1);
        if (i % 2) {
            scratch_remove(f->folder, made);
            assert_int_equal(rm_mounts_of(f->rm, made, NULL, 0), 0);
        }
    }
    size_t renewals = (size_t)((rmi_now_us() - start_us) / 1000000); /* a listing is renewed once a second at most */
    assert_in_range(take_disk_calls().listings, 1, 4 + renewals);

    scratch_write_text(f->folder, "TILE7", "");
    assert_open_fails(f->rm, "tile7", RM_ERR_AMBIGUOUS);
}

static size_t bytes_after_visiting_folders(fixture *f, int first, int end)
{
    for (int i = first; i < end; i++) {
        char folder[32], name[40];
        (void)snprintf(folder, sizeof folder, "level%d", i);
        (void)snprintf(name, sizeof name, "%s/map", folder);
        scratch_write_text(f->folder, name, "map");
        assert_streams_as(f->rm, name, "map");
        scratch_remove(f->folder, folder);
    }
    return counting_allocator_counts(&f->memory).live_bytes;
}

static void listings_do_not_outlive_their_folders(void **state)
{
    fixture *f = *state;
    size_t before = bytes_after_visiting_folders(f, 0, 100);
    /* Each listing takes 500 bytes or more. The journal of the busy root has a few hundred names at most. */
    assert_in_range(bytes_after_visiting_folders(f, 100, 1100), 0, before + 40000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_probe_lists_nothing_until_its_message_is_read),
        WITH_MANAGER(failed_loads_get_their_hints_when_read_and_a_few_in_the_log),
        WITH_MANAGER(a_message_can_be_read_after_an_unmount_or_the_managers_end),
        WITH_MANAGER(destroying_the_manager_waits_for_another_threads_hint),
        WITH_MANAGER(a_look_up_takes_one_status_a_folder_and_resolves_only_links),
        WITH_MANAGER(a_folder_that_is_being_written_to_is_not_listed_for_each_miss),
        WITH_MANAGER(listings_do_not_outlive_their_folders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
