/* What watching costs, in steps and bytes: each poll is bounded, and memory follows what is in use. */
#include "disk_calls.h"

#include "base/os/thread.h"
#include "vfs/vfs.h"

#include <unistd.h>

#define FILES 3000
#define MOST_STATUSES_A_POLL 512
#define MOST_CHANGES_A_POLL 256

typedef struct bench {
    counting_allocator memory;
    scratch_folder *folder;
    rmi_vfs *vfs;
    bool poll;
    bool in_use;      /* whether resources depend on the names */
    size_t questions; /* about that */
    size_t written, appeared, statuses;
    bool saw_more;
} bench;

static bool is_read(const char *name, void *user)
{
    (void)name;
    bench *b = user;
    b->questions++;
    return b->in_use;
}

static int start(void **state)
{
    bench *b = calloc(1, sizeof *b);
    assert_non_null(b);
    b->poll = *state != NULL;
    b->in_use = true;
    b->folder = scratch_create();
    rm_allocator allocator = counting_allocator_init(&b->memory);
    b->vfs = rmi_vfs_create(&allocator, &(rmi_log){.write = rmi_log_nothing});
    rmi_vfs_set_interest(b->vfs, is_read, b);
    *state = b;
    return 0;
}

static int stop(void **state)
{
    bench *b = *state;
    rmi_vfs_destroy(b->vfs);
    assert_all_freed(&b->memory);
    scratch_destroy(b->folder);
    free(b);
    return 0;
}

static void mount(bench *b, const char *folder)
{
    rm_mount_desc desc = {.watch = true, .poll = b->poll, .at = folder};
    assert_int_not_equal(rmi_vfs_mount_dir(b->vfs, scratch_make_folder(b->folder, folder), &desc).bits, 0);
}

/* Every poll is checked against the bounds. Returns whether it left work that is due at once. */
static bool poll_once(bench *b)
{
    rmi_changes changes = {0};
    take_disk_calls();
    rmi_vfs_poll(b->vfs, 0, &changes);
    size_t statuses = take_disk_calls().statuses;
    assert_in_range(statuses, 0, MOST_STATUSES_A_POLL);
    assert_in_range(changes.list.count, 0, MOST_CHANGES_A_POLL);
    assert_false(changes.lost);
    for (size_t i = 0; i < changes.list.count; i++) {
        assert_int_equal(changes.list.items[i].kind, RM_CHANGE_FILE);
        b->written += !changes.list.items[i].appeared;
        b->appeared += changes.list.items[i].appeared;
    }
    b->statuses += statuses;
    b->saw_more |= changes.more;
    rmi_changes_free(b->vfs, &changes);
    return rmi_vfs_next_poll(b->vfs) <= rmi_now_us();
}

/* Polls for as long as there is work, up to a limit. */
static void poll_a_while(bench *b)
{
    for (int i = 0; i < 100 && poll_once(b); i++)
        continue;
}

#define POLL_UNTIL(b, condition) WAIT_UNTIL((poll_a_while(b), (condition)))

static void look_up(bench *b, const char *format, int count, bool expect_found)
{
    for (int i = 0; i < count; i++) {
        char name[64];
        (void)snprintf(name, sizeof name, format, i);
        assert_int_equal(rmi_vfs_find(b->vfs, name).mount.bits != 0, expect_found);
    }
}

static void mount_files(bench *b)
{
    scratch_make_folder(b->folder, "game");
    make_old_files(b->folder, "game/%d", FILES);
    make_old(scratch_path(b->folder, "game"));
    mount(b, "game");
}

static void a_branch_switch_is_handed_over_in_slices(void **state)
{
    bench *b = *state;
    mount_files(b);
    look_up(b, "game/%d", FILES, true);
    for (int i = 0; i < FILES; i++) {
        char path[4096];
        (void)snprintf(path, sizeof path, "%s/game/%d", scratch_root(b->folder), i);
        FILE *file = fopen(path, "r+"); /* not "w": ext4 flushes a file that was truncated */
        assert_true(file && fputs("new", file) >= 0 && fclose(file) == 0);
    }
    POLL_UNTIL(b, b->written >= FILES);
    assert_int_equal(b->written, FILES);
    assert_true(b->saw_more);
}

static void a_symbolic_link_costs_only_its_own_look_up(void **state)
{
    bench *b = *state;
    mount_files(b);
    scratch_write_text(b->folder, "game/art/target", "old");
    assert_int_equal(symlink("art/target", scratch_path(b->folder, "game/link0")), 0);
    look_up(b, "game/%d", FILES, true);
    look_up(b, "game/link%d", 1, true);
    scratch_write_text(b->folder, "game/art/target", "once the mount has been explored");
    POLL_UNTIL(b, b->written > 0 && b->appeared + b->written >= FILES + 2); /* the first scan offers each file once */

    b->written = b->statuses = 0;
    size_t polls = 0;
    scratch_write_text(b->folder, "game/art/target", "new");
    WAIT_UNTIL((polls += rmi_vfs_next_poll(b->vfs) <= rmi_now_us(), poll_once(b), b->written > 0));
    assert_in_range(b->written, 1, 2); /* the link, and its target */
    assert_in_range(b->statuses, 1, 30 * (polls + 1));
}

static void thirty_polled_mounts_share_one_slice_and_none_starves(void **state)
{
    enum { MOUNTS = 30, EACH = 100 };
    bench *b = *state;
    for (int i = 0; i < MOUNTS; i++) {
        char folder[16], format[24];
        (void)snprintf(folder, sizeof folder, "mod%d", i);
        (void)snprintf(format, sizeof format, "%s/%%d", folder);
        mount(b, folder);
        make_old_files(b->folder, format, EACH);
    }
    for (int i = 0; i < MOUNTS; i++) {
        char format[24], name[24];
        (void)snprintf(format, sizeof format, "mod%d/%%d", i);
        (void)snprintf(name, sizeof name, "mod%d/7", i);
        scratch_remove(b->folder, name);
        scratch_write_text(b->folder, name, "old");
        look_up(b, format, EACH, true);
        scratch_write_text(b->folder, name, "changed");
    }
    POLL_UNTIL(b, b->written >= MOUNTS);
    assert_int_equal(b->written, MOUNTS);
}

static size_t live_bytes(bench *b)
{
    return counting_allocator_counts(&b->memory).live_bytes;
}

static void a_missing_name_takes_no_memory(void **state)
{
    bench *b = *state;
    mount_files(b);
    look_up(b, "game/absent%d", 1, false);
    size_t before = live_bytes(b);
    look_up(b, "game/absent%d", FILES, false);
    look_up(b, "game/folder%d/absent", FILES, false);
    assert_int_equal(live_bytes(b), before);
}

static void watched_names_do_not_outlive_their_resources(void **state)
{
    bench *b = *state;
    mount_files(b);
    look_up(b, "game/%d", 1, true);
    size_t before = live_bytes(b);
    look_up(b, "game/%d", FILES, true);
    size_t grown = live_bytes(b) - before;
    POLL_UNTIL(b, b->questions >= FILES);
    assert_true(live_bytes(b) >= before + grown);
    b->in_use = false;
    POLL_UNTIL(b, live_bytes(b) < before + grown / 3); /* the hash table keeps its size */
}

/* clang-format off */
#define WITH_NOTICES(test) {#test " (notifications)", test, start, stop, NULL}
#define WITH_POLLING(test) {#test " (polling)", test, start, stop, "poll"}
/* clang-format on */

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_NOTICES(a_branch_switch_is_handed_over_in_slices),
        WITH_POLLING(a_branch_switch_is_handed_over_in_slices),
        WITH_NOTICES(a_symbolic_link_costs_only_its_own_look_up),
        WITH_POLLING(thirty_polled_mounts_share_one_slice_and_none_starves),
        WITH_NOTICES(a_missing_name_takes_no_memory),
        WITH_NOTICES(watched_names_do_not_outlive_their_resources),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
