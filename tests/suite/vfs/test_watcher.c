/* What the watcher reports, poll by poll, with no manager between it and the test. */
#include "support.h"

#include "vfs/vfs.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A name that some resource has read, and the mount that it came from. */
typedef struct reader {
    const char *name;
    rm_mount mount;
} reader;

typedef struct bench {
    log_capture log;
    counting_allocator memory;
    scratch_folder *folder;
    rmi_vfs *vfs;
    bool poll;
    reader readers[16];
    size_t reader_count;
    char reported[256]; /* the last batch, sorted, with a blank after each name */
} bench;

static reader *reader_of(bench *b, const char *name)
{
    for (size_t i = 0; i < b->reader_count; i++) {
        if (rmi_compare_folded(b->readers[i].name, name) == 0)
            return &b->readers[i];
    }
    return NULL;
}

static bool is_read(const char *name, void *user)
{
    return reader_of(user, name) != NULL;
}

static int start(void **state)
{
    bench *b = calloc(1, sizeof *b);
    assert_non_null(b);
    b->poll = *state != NULL;
    b->folder = scratch_create();
    log_capture_init(&b->log);
    rm_allocator allocator = counting_allocator_init(&b->memory);
    b->vfs = rmi_vfs_create(&allocator, &(rmi_log){.write = log_capture_write, .user = b});
    rmi_vfs_set_interest(b->vfs, is_read, b);
    *state = b;
    return 0;
}

static int stop(void **state)
{
    bench *b = *state;
    rmi_vfs_destroy(b->vfs);
    assert_all_freed(&b->memory);
    log_capture_clear(&b->log);
    scratch_destroy(b->folder);
    free(b);
    return 0;
}

/* Opens a name as a load would, whether or not it is there. */
static void use(bench *b, const char *name)
{
    bool first = !reader_of(b, name);
    if (first)
        b->readers[b->reader_count++].name = name;
    rm_stream *stream;
    rmi_origin origin;
    rmi_vfs_open(b->vfs, &(rm_file_request){.name = name}, &stream, &origin);
    rm_stream_close(stream);
    if (first)
        reader_of(b, name)->mount = origin.mount;
}

static void mount(bench *b, const char *path)
{
    rm_mount_desc desc = {.watch = true, .poll = b->poll, .trusted = true};
    assert_int_not_equal(rmi_vfs_mount_dir(b->vfs, scratch_path(b->folder, path), &desc).bits, 0);
}

static void mount_files(bench *b)
{
    scratch_write_text(b->folder, "root/a", "a");
    scratch_write_text(b->folder, "root/sub/b", "b");
    scratch_write_text(b->folder, "root/mark", "mark");
    mount(b, "root");
    use(b, "a");
    use(b, "sub/b");
    use(b, "mark");
}

static int compare_changes(const void *a, const void *b)
{
    return strcmp(((const rmi_change *)a)->name, ((const rmi_change *)b)->name);
}

static bool poll_once(bench *b)
{
    rmi_changes changes = {0};
    rmi_vfs_poll(b->vfs, 0, &changes);
    size_t count = changes.list.count;
    rmi_text text = rmi_text_fixed(b->reported, sizeof b->reported);
    if (count > 0)
        qsort(changes.list.items, count, sizeof(rmi_change), compare_changes);
    for (size_t i = 0; i < count; i++) {
        /* As in the manager, a file that may be new matters only if the name leads elsewhere now. */
        const rmi_change *change = &changes.list.items[i];
        reader *r = reader_of(b, change->name);
        assert_non_null(r);
        rm_mount now = rmi_vfs_find(b->vfs, r->name).mount;
        if (!change->appeared || now.bits != r->mount.bits)
            rmi_text_printf(&text, "%s ", change->name);
        r->mount = now;
    }
    rmi_changes_free(b->vfs, &changes);
    return text.length > 0;
}

static void assert_next_batch(bench *b, const char *names)
{
    WAIT_UNTIL(poll_once(b));
    assert_string_equal(b->reported, names);
}

/* Anything that was waiting would come before the mark, or with it. */
static void assert_nothing_else(bench *b)
{
    assert_int_equal(rename(scratch_write_text(b->folder, "new-mark", ""), scratch_path(b->folder, "root/mark")), 0);
    assert_next_batch(b, "mark ");
}

static void files_saved_together_are_reported_together_and_once(void **state)
{
    bench *b = *state;
    mount_files(b);
    scratch_write_text(b->folder, "root/a", "one");
    scratch_write_text(b->folder, "root/a", "three");
    scratch_write_text(b->folder, "root/sub/b", "two");
    scratch_write_text(b->folder, "root/unused", "nobody asked");
    assert_next_batch(b, "a sub/b ");
    assert_nothing_else(b);
}

static void a_file_written_before_its_first_use_is_no_change(void **state)
{
    bench *b = *state;
    mount_files(b);
    scratch_write_text(b->folder, "root/sub/fresh", "fresh");
    use(b, "sub/fresh");
    assert_nothing_else(b);
}

static void a_file_that_came_and_went_is_a_change_if_it_was_seen(void **state)
{
    bench *b = *state;
    mount_files(b);
    use(b, "brief");
    scratch_write_text(b->folder, "root/brief", "brief");
    use(b, "brief");
    scratch_remove(b->folder, "root/brief");
    assert_next_batch(b, "brief ");
}

/* Only the first write through a mapping sets the file's times, just as if the clock had not ticked since. */
static void a_write_that_leaves_size_and_times_alone_is_found_in_a_fresh_file(void **state)
{
    bench *b = *state;
    mount_files(b);
    const char *path = scratch_write_text(b->folder, "root/fresh", "0");
    char *content = map_first_byte(path);
    *content = '1';
    set_file_time(path, time(NULL) + 3600, 100); /* so that it stays fresh, however slowly this runs */
    use(b, "fresh");
    *content = '2';
    unmap_first_byte(content);
    assert_next_batch(b, "fresh ");
}

static void links_are_followed_wherever_they_come_to_point(void **state)
{
    bench *b = *state;
    scratch_write_text(b->folder, "v1/file", "1");
    scratch_write_text(b->folder, "v2/file", "2");
    const char *current = scratch_path(b->folder, "current");
    const char *next = scratch_path(b->folder, "next");
    assert_int_equal(symlink("v1", current), 0);
    mount_files(b);
    assert_int_equal(symlink("../current/file", scratch_path(b->folder, "root/link")), 0);
    use(b, "link");
    scratch_write_text(b->folder, "v1/file", "edited");
    assert_next_batch(b, "link ");
    assert_true(symlink("v2", next) == 0 && rename(next, current) == 0);
    assert_next_batch(b, "link ");
}

static void a_root_that_is_a_link_may_be_pointed_elsewhere(void **state)
{
    bench *b = *state;
    scratch_write_text(b->folder, "v1/sub/file", "1");
    scratch_write_text(b->folder, "v2/sub/file", "2");
    const char *next = scratch_path(b->folder, "next");
    assert_int_equal(symlink("v1", scratch_path(b->folder, "current")), 0);
    mount(b, "current");
    use(b, "sub/file");
    assert_true(symlink("v2", next) == 0 && rename(next, scratch_path(b->folder, "current")) == 0);
    assert_next_batch(b, "sub/file ");
    scratch_write_text(b->folder, "v2/sub/file", "edited");
    assert_next_batch(b, "sub/file ");
}

static void a_missing_name_is_reported_however_its_file_comes(void **state)
{
    bench *b = *state;
    mount_files(b);
    use(b, "new/deep/file");
    use(b, "moved/in/file");
    use(b, "linked/in/file");
    assert_nothing_else(b);
    scratch_write_text(b->folder, "root/new/deep/file", "made");
    assert_next_batch(b, "new/deep/file ");
    scratch_write_text(b->folder, "outside/in/file", "moved");
    assert_int_equal(rename(scratch_path(b->folder, "outside"), scratch_path(b->folder, "root/moved")), 0);
    assert_next_batch(b, "moved/in/file ");
    assert_int_equal(symlink("moved", scratch_path(b->folder, "root/linked")), 0);
    assert_next_batch(b, "linked/in/file ");
    scratch_write_text(b->folder, "root/moved/in/file", "edited");
    assert_next_batch(b, "linked/in/file moved/in/file ");
    assert_int_equal(rename(scratch_path(b->folder, "root/moved"), scratch_path(b->folder, "outside")), 0);
    assert_next_batch(b, "linked/in/file moved/in/file ");
}

static void a_new_file_is_reported_even_if_another_load_finds_it_first(void **state)
{
    bench *b = *state;
    mount_files(b);
    use(b, "sub/late");
    assert_nothing_else(b);
    scratch_write_text(b->folder, "root/sub/late", "late");
    use(b, "sub/late");
    assert_next_batch(b, "sub/late ");
}

static void a_mount_reports_a_file_that_it_was_never_asked_for(void **state)
{
    bench *b = *state;
    mount_files(b);
    scratch_make_folder(b->folder, "mod/sub");
    mount(b, "mod");
    scratch_write_text(b->folder, "mod/sub/b", "override");
    assert_next_batch(b, "sub/b ");
}

static void changes_are_named_from_the_root_and_the_mount_point(void **state)
{
    bench *b = *state;
    scratch_write_text(b->folder, "game/assets/a", "a");
    rm_mount_desc desc = {.watch = true, .poll = b->poll, .root = "Assets", .at = "dlc"};
    assert_int_not_equal(rmi_vfs_mount_dir(b->vfs, scratch_path(b->folder, "game"), &desc).bits, 0);
    use(b, "dlc/a");
    use(b, "dlc/sub/b");
    scratch_write_text(b->folder, "game/a", "outside the root");
    scratch_write_text(b->folder, "game/assets/a", "edited");
    assert_next_batch(b, "dlc/a ");
    scratch_write_text(b->folder, "game/assets/sub/b", "new");
    assert_next_batch(b, "dlc/sub/b ");
}

static void a_change_outlasts_a_lack_of_memory(void **state)
{
    bench *b = *state;
    mount_files(b);
    scratch_remove(b->folder, "root/sub");
    scratch_write_text(b->folder, "root/sub/b", "new");
    counting_allocator_refuse(&b->memory, 0, 5);
    assert_next_batch(b, "sub/b ");
    assert_int_equal(counting_allocator_counts(&b->memory).refused, 5);
}

#if defined(__linux__)
#include <sys/inotify.h>
#include <sys/resource.h>
#include <sys/syscall.h>

static int watches_left = -1; /* no limit */

/* In place of the C library's, since the real limit is the whole user's. */
int inotify_add_watch(int fd, const char *name, uint32_t mask)
{
    if (watches_left == 0) {
        errno = ENOSPC;
        return -1;
    }
    watches_left -= watches_left > 0;
    return (int)syscall(SYS_inotify_add_watch, fd, name, mask);
}

static void a_file_is_not_reported_while_it_is_open_for_writing(void **state)
{
    bench *b = *state;
    mount_files(b);
    use(b, "made");
    int written = open(scratch_path(b->folder, "root/a"), O_WRONLY | O_TRUNC);
    int made = open(scratch_path(b->folder, "root/made"), O_WRONLY | O_CREAT, 0600);
    assert_int_equal(write(written, "half", 4), 4);
    assert_nothing_else(b);
    assert_nothing_else(b);
    close(written);
    close(made);
    assert_next_batch(b, "a made ");
}

static void when_watches_run_out_it_polls_and_says_so(void **state)
{
    bench *b = *state;
    watches_left = 1;
    mount_files(b);
    scratch_write_text(b->folder, "root/sub/b", "unwatched");
    assert_next_batch(b, "sub/b ");
    scratch_write_text(b->folder, "root/a", "polled too");
    assert_next_batch(b, "a ");
    watches_left = -1;
    assert_int_equal(log_capture_count(&b->log, RM_LOG_WARNING, "max_user_watches"), 1);
}

static void without_an_inotify_instance_it_polls_and_says_so(void **state)
{
    bench *b = *state;
    struct rlimit limit;
    scratch_write_text(b->folder, "root/a", "a");
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}), 0);
    mount(b, "root");
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
    use(b, "a");
    scratch_write_text(b->folder, "root/a", "polled");
    assert_next_batch(b, "a ");
    assert_logged(&b->log, "by polling");
}

static void a_change_lost_in_an_overflow_is_found(void **state)
{
    bench *b = *state;
    long queue = 0;
    FILE *setting = fopen("/proc/sys/fs/inotify/max_queued_events", "r");
    bool known = setting && fscanf(setting, "%ld", &queue) == 1;
    if (setting)
        fclose(setting);
    if (!known || queue > 100000)
        skip_because("inotify's queue is too long to fill, or its length is unknown");
    mount_files(b);
    assert_nothing_else(b);
    /* Two files in turn, since the kernel merges a notice with an equal one before it. */
    const char *noise[] = {scratch_write_text(b->folder, "root/x", ""), scratch_write_text(b->folder, "root/y", "")};
    for (long i = 0; i <= queue; i++)
        assert_int_equal(chmod(noise[i % 2], 0600), 0);
    scratch_write_text(b->folder, "root/sub/b", "unnoticed");
    assert_next_batch(b, "sub/b ");
    assert_logged(&b->log, "overflowed");
}
#endif

/* clang-format off */
#define WITH_NOTICES(test) {#test " (notices)", test, start, stop, NULL}
#define WITH_BOTH(test) WITH_NOTICES(test), {#test " (polling)", test, start, stop, "poll"}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_BOTH(files_saved_together_are_reported_together_and_once),
        WITH_BOTH(a_file_written_before_its_first_use_is_no_change),
        WITH_BOTH(a_file_that_came_and_went_is_a_change_if_it_was_seen),
        WITH_BOTH(a_write_that_leaves_size_and_times_alone_is_found_in_a_fresh_file),
        WITH_BOTH(links_are_followed_wherever_they_come_to_point),
        WITH_BOTH(a_root_that_is_a_link_may_be_pointed_elsewhere),
        WITH_BOTH(a_missing_name_is_reported_however_its_file_comes),
        WITH_BOTH(a_new_file_is_reported_even_if_another_load_finds_it_first),
        WITH_BOTH(a_mount_reports_a_file_that_it_was_never_asked_for),
        WITH_BOTH(changes_are_named_from_the_root_and_the_mount_point),
        WITH_BOTH(a_change_outlasts_a_lack_of_memory),
#if defined(__linux__)
        WITH_NOTICES(a_file_is_not_reported_while_it_is_open_for_writing),
        WITH_NOTICES(when_watches_run_out_it_polls_and_says_so),
        WITH_NOTICES(without_an_inotify_instance_it_polls_and_says_so),
        WITH_NOTICES(a_change_lost_in_an_overflow_is_found),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
