/* The mount table: ranks, lifetimes, and what it promises to a source. */
#include "files.h"

#include <limits.h>

/* A source of `count` files, "tiles/<number>.txt", that each hold "tile", and that records what it is asked. */
typedef struct spy {
    size_t count;
    size_t names_listed, open_files, destroyed;
    rm_result failure; /* of every open, with no message */
    test_gate *gate;   /* that every open passes */
} spy;

static rm_result spy_find(const char *name, rm_file_info *info, void *user)
{
    char *rest = NULL;
    if (strncmp(name, "tiles/", 6) != 0 || strtoul(name + 6, &rest, 10) >= ((spy *)user)->count ||
        strcmp(rest, ".txt") != 0)
        return RM_ERR_NOT_FOUND;
    info->size = 4;
    return RM_OK;
}

static rm_result spy_open(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    spy *s = user;
    if (s->gate)
        gate_pass(s->gate);
    rm_result result = s->failure ? s->failure : spy_find(request->name, info, user);
    s->open_files += result == RM_OK;
    *file = "tile";
    return result;
}

static rm_result spy_read(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    memcpy(buffer, (const char *)file + offset, size);
    return RM_OK;
}

static void spy_close(void *file, void *user)
{
    (void)file;
    ((spy *)user)->open_files--;
}

static rm_result spy_list(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context),
                          void *context, void *user)
{
    (void)folder;
    spy *s = user;
    bool more = true;
    for (size_t i = 0; i < s->count && more; i++, s->names_listed++) {
        char name[40];
        (void)snprintf(name, sizeof name, "tiles/%zu.txt", i);
        more = visit(name, 4, context);
    }
    return RM_OK;
}

static void spy_destroy(void *user)
{
    ((spy *)user)->destroyed++;
}

static rm_source_desc spy_source(spy *s)
{
    return (rm_source_desc){.label = "the spy",
                            .find = spy_find,
                            .open = spy_open,
                            .read = spy_read,
                            .close = spy_close,
                            .list = spy_list,
                            .destroy = spy_destroy,
                            .user = s};
}

static rm_mount mount_spy(fixture *f, spy *s)
{
    rm_source_desc source = spy_source(s);
    return must_mount(rm_mount_source(f->rm, &source, NULL));
}

static rm_mount mount_tile(fixture *f, const char *text, int priority)
{
    rm_memory_file file = {"tiles/0.txt", text, strlen(text)};
    return must_mount(rm_mount_memory(f->rm, &file, 1, &(rm_mount_desc){.priority = priority}));
}

static void the_highest_priority_wins_and_among_equals_the_latest(void **state)
{
    fixture *f = *state;
    rm_mount early = mount_tile(f, "early", 5);
    rm_mount late = mount_tile(f, "late", 5);
    rm_mount low = mount_tile(f, "low", INT_MIN);
    assert_streams_as(f->rm, "tiles/0.txt", "late");
    assert_ok(rm_set_mount_priority(f->rm, early, 5));
    assert_streams_as(f->rm, "tiles/0.txt", "late");
    assert_ok(rm_set_mount_priority(f->rm, low, INT_MAX));
    assert_streams_as(f->rm, "tiles/0.txt", "low");

    rm_mount having[3] = {{0}};
    assert_int_equal(rm_mounts_of(f->rm, "Tiles\\0.txt", having, 2), 3);
    assert_int_equal(having[0].bits, low.bits);
    assert_int_equal(having[1].bits, late.bits);
    assert_int_equal(having[2].bits, 0);
}

static void a_fallback_ranks_below_every_priority(void **state)
{
    fixture *f = *state;
    spy s = {.count = 2};
    rm_source_desc source = spy_source(&s);
    source.fallback = true;
    mount_tile(f, "local", INT_MIN);
    rm_mount fallback = must_mount(rm_mount_source(f->rm, &source, &(rm_mount_desc){.priority = INT_MAX}));
    assert_streams_as(f->rm, "tiles/0.txt", "local");
    assert_streams_as(f->rm, "tiles/1.txt", "tile");
    assert_ok(rm_unmount(f->rm, fallback));
}

static void an_unmounted_handle_is_stale_for_good(void **state)
{
    fixture *f = *state;
    char label[8];
    rm_mount mount = mount_tile(f, "first", 0);
    assert_int_equal(rm_get_mount_label(f->rm, mount, label, 4), strlen("memory"));
    assert_string_equal(label, "mem");
    assert_ok(rm_unmount(f->rm, mount));
    mount_tile(f, "second", 0);
    assert_result(rm_unmount(f->rm, mount), RM_ERR_STALE);
    assert_result(rm_unmount(f->rm, (rm_mount){0}), RM_ERR_STALE);
    assert_result(rm_set_mount_priority(f->rm, mount, 1), RM_ERR_STALE);
    assert_int_equal(rm_get_mount_label(f->rm, mount, label, sizeof label), 0);
    assert_string_equal(label, "");
}

static void a_source_is_destroyed_after_its_last_stream(void **state)
{
    fixture *f = *state;
    spy s = {.count = 1};
    rm_mount mount = mount_spy(f, &s);
    rm_stream *stream = rm_stream_open(f->rm, "tiles/0.txt");
    assert_ok(rm_unmount(f->rm, mount));
    assert_int_equal(s.destroyed, 0);
    rm_stream_close(stream);
    assert_int_equal(s.open_files, 0);
    assert_int_equal(s.destroyed, 1);
}

static void a_source_that_fails_to_mount_is_destroyed(void **state)
{
    fixture *f = *state;
    spy s = {0};
    rm_source_desc source = spy_source(&s);
    assert_int_equal(rm_mount_source(f->rm, &source, &(rm_mount_desc){.at = "../up"}).bits, 0);
    assert_result(rm_last_result(), RM_ERR_NAME);
    assert_contains(rm_last_message(), "cannot mount at \"../up\"");
    source.read = NULL;
    assert_int_equal(rm_mount_source(f->rm, &source, NULL).bits, 0);
    assert_result(rm_last_result(), RM_ERR_ARGUMENT);
    assert_int_equal(s.destroyed, 2);
}

static void memory_files_are_checked_and_their_names_normalised(void **state)
{
    fixture *f = *state;
    rm_memory_file files[] = {
        TEXT_FILE(".\\ui//a.txt", "a"), {"empty", NULL, 0}, TEXT_FILE("../b", ""), {"c", NULL, 1}};
    assert_int_equal(rm_mount_memory(f->rm, files, 3, NULL).bits, 0);
    assert_result(rm_last_result(), RM_ERR_NAME);
    assert_int_equal(rm_mount_memory(f->rm, files + 3, 1, NULL).bits, 0);
    assert_result(rm_last_result(), RM_ERR_ARGUMENT);
    must_mount(rm_mount_memory(f->rm, files, 2, &(rm_mount_desc){.at = "/"}));
    assert_lists(f->rm, NULL, "empty ui/a.txt");
    assert_streams_as(f->rm, "empty", "");
}

static void a_broken_file_does_not_give_way_to_the_one_it_shadows(void **state)
{
    fixture *f = *state;
    spy s = {.count = 1, .failure = RM_ERR_CORRUPT};
    mount_tile(f, "shadowed", 0);
    rm_mount mount = mount_spy(f, &s);
    assert_open_fails(f->rm, "tiles/0.txt", RM_ERR_CORRUPT);
    assert_contains(rm_last_message(), "the spy");
    s.failure = RM_PENDING;
    assert_open_fails(f->rm, "tiles/0.txt", RM_ERR_ARGUMENT);
    assert_contains(rm_last_message(), "has no poll");
    assert_ok(rm_unmount(f->rm, mount));
}

static void *open_tile(void *rm)
{
    return rm_stream_open(rm, "tiles/0.txt");
}

static void a_slow_source_holds_up_nobody_else(void **state)
{
    fixture *f = *state;
    test_gate gate;
    gate_init(&gate);
    spy s = {.count = 1, .gate = &gate};
    rm_mount slow = mount_spy(f, &s);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, open_tile, f->rm), 0);
    gate_await(&gate, 1);

    assert_ok(rm_unmount(f->rm, slow));
    mount_tile(f, "quick", 0);
    assert_streams_as(f->rm, "tiles/0.txt", "quick");
    assert_int_equal(s.destroyed, 0);

    void *stream;
    gate_open(&gate);
    pthread_join(thread, &stream);
    assert_int_equal(rm_stream_size(stream), 4);
    rm_stream_close(stream);
    assert_int_equal(s.destroyed, 1);
    gate_destroy(&gate);
}

static void a_miss_says_where_it_looked(void **state)
{
    fixture *f = *state;
    assert_ok(rm_unmount(f->rm, f->mount));
    assert_open_fails(f->rm, "absent", RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), "nothing is mounted");

    mount_tile(f, "", 0);
    must_mount(rm_mount_memory(f->rm, NULL, 0, &(rm_mount_desc){.at = "dlc"}));
    assert_open_fails(f->rm, "absent", RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), "not found in memory (at dlc/) or memory");
    assert_null(strstr(rm_last_message(), "did you mean"));

    for (int i = 0; i < 98; i++)
        mount_tile(f, "", 0);
    assert_open_fails(f->rm, "tile/0.txt", RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), "memory or 92 more mounts; did you mean \"tiles/0.txt\"?");
}

static void misses_in_a_huge_mount_share_one_listing_and_still_get_hints(void **state)
{
    fixture *f = *state;
    spy s = {.count = 100000};
    rm_mount mount = mount_spy(f, &s);
    for (size_t i = 10000; i < s.count; i += 45) {
        char name[40];
        char hint[60];
        (void)snprintf(name, sizeof name, i % 2 ? "tiles/%zu.ttx" : "itles/%zu.txt", i);
        (void)snprintf(hint, sizeof hint, "did you mean \"tiles/%zu.txt\"?", i);
        assert_open_fails(f->rm, name, RM_ERR_NOT_FOUND);
        assert_contains(rm_last_message(), hint);
    }
    assert_int_equal(s.names_listed, s.count);
    assert_ok(rm_unmount(f->rm, mount));
}

static bool unmount_the_entrys_mount(const rm_entry *entry, void *rm)
{
    return rm_unmount(rm, entry->mount) == RM_OK;
}

static void a_visit_may_change_the_mounts(void **state)
{
    fixture *f = *state;
    mount_tile(f, "tile", 0);
    scratch_write_text(f->folder, "a.txt", "a");
    assert_ok(rm_list(f->rm, NULL, unmount_the_entrys_mount, f->rm));
    assert_lists(f->rm, NULL, "");
    assert_result(rm_list(f->rm, NULL, NULL, NULL), RM_ERR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(the_highest_priority_wins_and_among_equals_the_latest),
        WITH_MANAGER(a_fallback_ranks_below_every_priority),
        WITH_MANAGER(an_unmounted_handle_is_stale_for_good),
        WITH_MANAGER(a_source_is_destroyed_after_its_last_stream),
        WITH_MANAGER(a_source_that_fails_to_mount_is_destroyed),
        WITH_MANAGER(memory_files_are_checked_and_their_names_normalised),
        WITH_MANAGER(a_broken_file_does_not_give_way_to_the_one_it_shadows),
        WITH_MANAGER(a_slow_source_holds_up_nobody_else),
        WITH_MANAGER(a_miss_says_where_it_looked),
        WITH_MANAGER(misses_in_a_huge_mount_share_one_listing_and_still_get_hints),
        WITH_MANAGER(a_visit_may_change_the_mounts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
