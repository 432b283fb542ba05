/* Reading ahead, as a host's source sees it. Its files are named "NUMBER" or "NUMBER.EXTENSION", and all are zeros. */
#include "support.h"

#include <time.h>

#define FILES 1000
#define SMALL 1000
#define MOST_FILES_AHEAD 128
#define MOST_BYTES_AHEAD ((uint64_t)12 << 20)
#define MOST_OF_A_FILE ((uint64_t)512 << 10)
#define HEAD_OF_A_STREAM ((uint64_t)64 << 10)

typedef struct seen_file {
    size_t hints, opens;
    uint64_t hinted_bytes;
    size_t hinted_in; /* the number of the call, from 1 */
    size_t opened_at; /* how many calls there had been */
} seen_file;

typedef struct disk {
    const char *folder; /* that its names start with */
    uint64_t file_size;
    const char *cooked;
    size_t file_count;
    bool is_warm;
    test_gate gate; /* that each hint passes */

    pthread_mutex_t mutex; /* guards the rest */
    seen_file files[FILES];
    size_t calls, finds, wrong_ranges, out_of_order;
    size_t files_ahead, most_files_ahead; /* hinted, and not opened yet */
    uint64_t bytes_ahead, most_bytes_ahead;
    bool is_destroyed;
} disk;

static seen_file *file_named(disk *d, const char *name)
{
    char *end;
    if (strncmp(name, d->folder, strlen(d->folder)) != 0)
        return NULL;
    name += strlen(d->folder);
    unsigned long number = strtoul(name, &end, 10);
    return end != name && number < d->file_count ? &d->files[number] : NULL;
}

static rm_result disk_find(const char *name, rm_file_info *info, void *user)
{
    disk *d = user;
    pthread_mutex_lock(&d->mutex);
    d->finds++;
    pthread_mutex_unlock(&d->mutex);
    *info = (rm_file_info){.size = d->file_size, .cooked = d->cooked};
    return file_named(d, name) ? RM_OK : RM_ERR_NOT_FOUND;
}

static rm_result disk_open(const rm_file_request *request, rm_file_info *info, void **out, void *user)
{
    disk *d = user;
    seen_file *file = *out = file_named(d, request->name);
    if (!file)
        return RM_ERR_NOT_FOUND;
    *info = (rm_file_info){.size = d->file_size, .cooked = d->cooked};
    pthread_mutex_lock(&d->mutex);
    if (file->opens++ == 0 && file->hints) {
        d->files_ahead--;
        d->bytes_ahead -= file->hinted_bytes;
    }
    file->opened_at = d->calls;
    pthread_mutex_unlock(&d->mutex);
    return RM_OK;
}

static rm_result disk_read(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)file, (void)offset, (void)user;
    memset(buffer, 0, size);
    return RM_OK;
}

static rm_result disk_list(const char *folder, bool (*visit)(const char *, uint64_t, void *), void *context, void *user)
{
    const disk *d = user;
    char name[32];
    (void)folder;
    for (size_t number = 0; number < d->file_count; number++) {
        (void)snprintf(name, sizeof name, "%s%zu", d->folder, number);
        if (!visit(name, d->file_size, context))
            break;
    }
    return RM_OK;
}

static void note_hint(disk *d, seen_file *file, uint64_t size)
{
    if (file->hints++ == 0 && !file->opens) {
        d->files_ahead++;
        d->bytes_ahead += size;
    }
    file->hinted_bytes = size;
    file->hinted_in = d->calls;
    d->most_files_ahead = d->files_ahead > d->most_files_ahead ? d->files_ahead : d->most_files_ahead;
    d->most_bytes_ahead = d->bytes_ahead > d->most_bytes_ahead ? d->bytes_ahead : d->most_bytes_ahead;
}

/* The names are read after the gate, by when their loads may be gone. */
static bool disk_read_ahead(const rm_file_range *ranges, size_t count, void *user)
{
    disk *d = user;
    gate_pass(&d->gate);
    if (d->is_warm) /* which makes the hint a costly one, however fast the machine */
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    pthread_mutex_lock(&d->mutex);
    d->calls++;
    d->wrong_ranges += count == 0 || d->is_destroyed;
    for (size_t i = 0; i < count; i++) {
        seen_file *file = file_named(d, ranges[i].name);
        if (!file || ranges[i].size == 0 || ranges[i].offset + ranges[i].size > d->file_size) {
            d->wrong_ranges++;
            continue;
        }
        d->out_of_order += i > 0 && file <= file_named(d, ranges[i - 1].name);
        note_hint(d, file, ranges[i].size);
    }
    pthread_mutex_unlock(&d->mutex);
    return !d->is_warm;
}

static void disk_destroy(void *user)
{
    disk *d = user;
    pthread_mutex_lock(&d->mutex);
    d->is_destroyed = true;
    pthread_mutex_unlock(&d->mutex);
}

static bool is_destroyed(disk *d)
{
    pthread_mutex_lock(&d->mutex);
    bool destroyed = d->is_destroyed;
    pthread_mutex_unlock(&d->mutex);
    return destroyed;
}

/* ---- The scene ---- */

static disk disks[2];
static rm_handle handles[FILES];
static test_gate loaders; /* that each load passes */

static rm_source_desc source_of(disk *d, uint64_t file_size)
{
    *d = (disk){.folder = "", .file_size = file_size, .file_count = FILES};
    pthread_mutex_init(&d->mutex, NULL);
    gate_init(&d->gate);
    gate_open(&d->gate);
    return (rm_source_desc){.label = "disk",
                            .find = disk_find,
                            .open = disk_open,
                            .read = disk_read,
                            .list = disk_list,
                            .destroy = disk_destroy,
                            .user = d,
                            .read_ahead = disk_read_ahead};
}

static rm_mount mount_disk(fixture *f, disk *d, uint64_t file_size)
{
    rm_source_desc source = source_of(d, file_size);
    return rm_mount_source(f->rm, &source, NULL);
}

static rm_result load_nothing(rm_load *load, void *user)
{
    gate_pass(&loaders);
    rm_load_set_data(load, &loaders, 0);
    (void)user;
    return RM_OK;
}

/* Its loader streams the files that end in ".movie", and those cooked to "tiles". */
static rm_type register_type(fixture *f, rm_type_desc desc)
{
    rm_type type = rm_register_type(f->rm, &desc);
    rm_loader_desc streaming = {
        .type = type, .extensions = "movie", .cooked = "tiles", .load = load_nothing, .stream = true};
    assert_ok(rm_register_loader(f->rm, &(rm_loader_desc){.type = type, .load = load_nothing}));
    assert_ok(rm_register_loader(f->rm, &streaming));
    return type;
}

static rm_type start(fixture *f)
{
    gate_init(&loaders);
    gate_open(&loaders);
    return register_type(f, (rm_type_desc){.name = "file"});
}

static rm_handle request(fixture *f, rm_type type, const char *format, size_t number, int priority)
{
    char name[32];
    (void)snprintf(name, sizeof name, format, number);
    return handles[number] =
               rm_acquire_ex(f->rm, &(rm_request){.type = type, .name = name, .priority = priority, .async = true});
}

static void queue(fixture *f, rm_type type, size_t first, size_t end)
{
    for (size_t number = first; number < end; number++)
        fixture_hold(f, request(f, type, "%zu", number, 0));
}

static void finish(fixture *f)
{
    UPDATE_UNTIL(f->rm, rm_get_stats(f->rm, RM_ANY_TYPE).pending == 0);
}

static void run_until_opened(fixture *f, const disk *d, size_t number)
{
    while (!d->files[number].opens)
        assert_true(rm_work(f->rm));
}

static void assert_each_hinted_once_in_time(const disk *d, size_t first, size_t end)
{
    for (size_t number = first; number < end; number++) {
        const seen_file *file = &d->files[number];
        if (file->hints != 1 || file->opens != 1 || file->hinted_in > file->opened_at)
            fail_msg("file %zu had %zu hints and %zu opens, or was hinted late", number, file->hints, file->opens);
    }
    assert_int_equal(d->wrong_ranges + d->out_of_order, 0);
}

/* ---- Order and bounds ---- */

static void updates_hint_each_file_once_in_order_and_not_too_far_ahead(void **state)
{
    fixture *f = *state;
    rm_type type = start(f);
    mount_disk(f, disks, SMALL);
    queue(f, type, 0, FILES);
    finish(f);
    assert_each_hinted_once_in_time(disks, 0, FILES);
    assert_in_range(disks->most_files_ahead, 24, MOST_FILES_AHEAD);
}

static void a_wait_for_a_group_hints_too_and_large_files_are_bounded_by_bytes(void **state)
{
    fixture *f = *state;
    rm_type type = start(f);
    mount_disk(f, disks, 2 * MOST_OF_A_FILE);
    rm_bank bank = rm_bank_create(f->rm, "game", type);
    rm_group level = rm_group_create(f->rm, bank, "level");
    for (int number = 0; number < 60; number++) {
        char name[16];
        (void)snprintf(name, sizeof name, "%d", number);
        rm_group_load(f->rm, level, type, name);
    }
    assert_ok(rm_group_wait(f->rm, level, RM_FOREVER));
    assert_each_hinted_once_in_time(disks, 0, 60);
    assert_int_equal(disks->files[30].hinted_bytes, MOST_OF_A_FILE);
    assert_in_range(disks->most_bytes_ahead, MOST_BYTES_AHEAD / 2, MOST_BYTES_AHEAD);
    assert_ok(rm_bank_destroy(f->rm, bank));
}

static void ignore_wake(void *user)
{
    (void)user;
}

static void with_a_job_system_the_jobs_hint_and_updates_do_not(void **state)
{
    fixture *f = *state;
    fixture_restart(f, &(rm_config){.wake = ignore_wake}, NULL);
    rm_type type = start(f);
    mount_disk(f, disks, SMALL);
    queue(f, type, 0, 200);
    assert_ok(rm_update(f->rm, RM_FOREVER));
    assert_int_equal(disks->calls, 0);
    for (size_t calls = 0; rm_work(f->rm); calls = disks->calls)
        assert_in_range(disks->calls, calls, calls + 1);
    assert_each_hinted_once_in_time(disks, 0, 200);
}

static void workers_hint_no_file_twice_and_not_too_far_ahead(void **state)
{
    fixture *f = *state;
    rm_type type = start(f);
    mount_disk(f, disks, SMALL);
    gate_close(&loaders);
    queue(f, type, 0, FILES);
    gate_open(&loaders);
    finish(f);
    for (size_t number = 0; number < FILES; number++)
        assert_in_range(disks->files[number].hints, 0, 1);
    assert_int_equal(disks->wrong_ranges + disks->out_of_order, 0);
    assert_true(disks->calls > 0);
    assert_in_range(disks->most_files_ahead, 0, MOST_FILES_AHEAD + f->workers);
}

static rm_result finalize_nothing(rm_load *load, void *user)
{
    (void)load, (void)user;
    return RM_OK;
}

static void types_with_and_without_a_finalize_are_hinted_side_by_side(void **state)
{
    fixture *f = *state;
    rm_type types[] = {start(f), register_type(f, (rm_type_desc){.name = "uploaded", .finalize = finalize_nothing})};
    mount_disk(f, disks, SMALL);
    for (size_t number = 0; number < FILES; number++)
        queue(f, types[number % 2], number, number + 1);
    finish(f);
    assert_each_hinted_once_in_time(disks, 0, FILES);
    assert_in_range(disks->most_files_ahead, 24, 2 * MOST_FILES_AHEAD);
}

static void waits_further_down_the_queue_take_turns_with_its_head(void **state)
{
    fixture *f = *state;
    rm_type type = start(f);
    mount_disk(f, disks, SMALL);
    queue(f, type, 0, FILES);
    for (size_t number = 0; number < 200; number++) {
        run_until_opened(f, disks, number);
        assert_ok(rm_wait(f->rm, handles[500 + number], RM_FOREVER));
    }
    assert_each_hinted_once_in_time(disks, 0, 200);
    assert_each_hinted_once_in_time(disks, 500, 700);
    assert_in_range(disks->most_files_ahead, 24, 2 * MOST_FILES_AHEAD);
}

/* ---- Priorities and cancelling ---- */

static void nothing_of_a_lower_priority_is_hinted_while_a_higher_one_is_queued(void **state)
{
    fixture *f = *state;
    rm_type type = start(f);
    mount_disk(f, disks, SMALL);
    for (size_t number = 0; number < 100; number++)
        fixture_hold(f, request(f, type, "%zu", number, number % 2 ? 5 : 0));
    run_until_opened(f, disks, 99);
    for (size_t number = 0; number < 100; number++)
        assert_int_equal(disks->files[number].hints, number % 2);
    finish(f);
    assert_each_hinted_once_in_time(disks, 0, 100);
}

static void a_lone_load_sends_no_hint_and_does_not_disturb_the_queue(void **state)
{
    fixture *f = *state;
    rm_type type = start(f);
    mount_disk(f, disks, SMALL);
    queue(f, type, 0, 500);
    run_until_opened(f, disks, 2);
    size_t calls = disks->calls;
    fixture_hold(f, request(f, type, "%zu", 900, 10));
    run_until_opened(f, disks, 900);
    assert_ok(rm_status(f->rm, fixture_hold(f, rm_acquire(f->rm, type, "901"))));
    assert_int_equal(disks->calls, calls);
    finish(f);
    assert_each_hinted_once_in_time(disks, 0, 500);
}

static void loads_that_are_raised_are_hinted_at_their_new_priority(void **state)
{
    fixture *f = *state;
    rm_type type = start(f);
    mount_disk(f, disks, SMALL);
    queue(f, type, 0, 600);
    run_until_opened(f, disks, 10);
    for (size_t number = 500; number < 600; number++)
        assert_ok(rm_set_priority(f->rm, handles[number], 3));
    run_until_opened(f, disks, 599);
    assert_each_hinted_once_in_time(disks, 500, 600);
    assert_int_equal(disks->files[11].opens + disks->files[200].hints, 0);
    finish(f);
    assert_each_hinted_once_in_time(disks, 0, 600);
}

static void cancelled_loads_are_not_hinted_and_those_hinted_already_hold_nothing_up(void **state)
{
    fixture *f = *state;
    rm_type type = start(f);
    mount_disk(f, disks, SMALL);
    queue(f, type, 0, 20);
    for (size_t number = 20; number < 500; number++)
        request(f, type, "%zu", number, 0);
    queue(f, type, 500, 700);
    run_until_opened(f, disks, 19);
    assert_int_equal(disks->files[20].hints, 1);
    for (size_t number = 20; number < 500; number++)
        assert_ok(rm_release(f->rm, handles[number]));
    finish(f);
    for (size_t number = 20 + MOST_FILES_AHEAD; number < 500; number++)
        assert_int_equal(disks->files[number].hints + disks->files[number].opens, 0);
    assert_each_hinted_once_in_time(disks, 500, 700);
}

/* Each of these calls would hang if the hint held a lock. */
static void during_a_hint_loads_run_and_are_cancelled_and_the_mount_is_removed(void **state)
{
    fixture *f = *state;
    rm_type type = start(f);
    rm_mount mount = mount_disk(f, disks, SMALL);
    gate_close(&disks->gate);
    gate_close(&loaders);
    for (size_t number = 0; number < 100; number++)
        request(f, type, "%zu", number, 0);
    gate_open(&loaders);
    gate_await(&disks->gate, 1);

    assert_ok(rm_status(f->rm, fixture_hold(f, rm_acquire(f->rm, type, "900"))));
    for (size_t number = 0; number < 100; number++)
        assert_ok(rm_release(f->rm, handles[number]));
    rm_collect(f->rm);
    assert_ok(rm_unmount(f->rm, mount));
    assert_false(is_destroyed(disks));
    gate_open(&disks->gate);
    UPDATE_UNTIL(f->rm, is_destroyed(disks));
    assert_int_equal(disks->calls, 1);
    assert_int_equal(disks->wrong_ranges, 0);
}

/* ---- What is hinted, and to whom ---- */

static void only_the_head_of_a_streamed_file_is_hinted(void **state)
{
    fixture *f = *state;
    rm_type type = start(f);
    mount_disk(f, disks, 300000);
    for (size_t number = 0; number < 4; number++)
        fixture_hold(f, request(f, type, number % 2 ? "%zu.movie" : "%zu.mesh", number, 0));
    finish(f);
    for (size_t number = 0; number < 4; number++)
        assert_int_equal(disks->files[number].hinted_bytes, number % 2 ? HEAD_OF_A_STREAM : 300000);

    disks->cooked = "tiles";
    queue(f, type, 4, 8);
    finish(f);
    assert_int_equal(disks->files[6].hinted_bytes, HEAD_OF_A_STREAM);
}

static void each_mount_hears_of_its_winning_files_by_its_own_names(void **state)
{
    fixture *f = *state;
    rm_type type = start(f);
    rm_source_desc base = source_of(&disks[0], SMALL), mod = source_of(&disks[1], SMALL);
    disks[0].folder = "data/";
    disks[1].file_count = 25;
    rm_mount_source(f->rm, &base, &(rm_mount_desc){.at = "game", .root = "data"});
    rm_mount_source(f->rm, &mod, &(rm_mount_desc){.at = "game"});
    for (size_t number = 0; number < 60; number++)
        fixture_hold(f, request(f, type, "game/%zu", number, 0));
    fixture_hold(f, rm_acquire_async(f->rm, type, "game/missing"));
    finish(f);
    assert_each_hinted_once_in_time(&disks[1], 0, 25);
    assert_each_hinted_once_in_time(&disks[0], 25, 60);
    assert_int_equal(disks[0].files[24].hints, 0);
}

static void a_source_without_the_callback_still_shadows_and_is_not_searched_in_vain(void **state)
{
    fixture *f = *state;
    rm_type type = start(f);
    rm_source_desc old = source_of(&disks[1], SMALL);
    old.read_ahead = NULL;
    disks[1].file_count = 50;
    rm_mount_source(f->rm, &old, &(rm_mount_desc){.priority = 1});
    queue(f, type, 0, 20);
    finish(f);
    assert_int_equal(disks[1].finds, 0);

    fixture_restart(f, NULL, NULL); /* or it might rest, after hints that nobody took */
    type = start(f);
    mount_disk(f, &disks[0], SMALL);
    rm_mount_source(f->rm, &old, &(rm_mount_desc){.priority = 1});
    queue(f, type, 48, 100);
    finish(f);
    assert_int_equal(disks[0].files[49].hints, 0);
    assert_each_hinted_once_in_time(&disks[0], 50, 100);
}

static void a_warm_source_is_seldom_asked_until_it_turns_cold(void **state)
{
    fixture *f = *state;
    fixture_restart(f, &(rm_config){.keep_ms = RM_KEEP_NONE}, NULL);
    rm_type type = start(f);
    mount_disk(f, disks, SMALL);
    disks->is_warm = true;
    queue(f, type, 0, 500);
    finish(f);
    size_t hinted = 0;
    for (size_t number = 0; number < 500; number++)
        hinted += disks->files[number].hints > 0;
    assert_in_range(hinted, 1, 450);

    disks->is_warm = false;
    for (test_wait wait = {0, 0}; !disks->files[FILES - 1].hints;
         keep_waiting(&wait, "hints go on", __FILE__, __LINE__)) {
        for (size_t number = FILES - 20; number < FILES; number++)
            request(f, type, "%zu", number, 0);
        finish(f);
        for (size_t number = FILES - 20; number < FILES; number++)
            assert_ok(rm_release(f->rm, handles[number]));
        rm_collect(f->rm);
    }
    queue(f, type, 500, 900);
    finish(f);
    assert_each_hinted_once_in_time(disks, 500, 900);
}

static void a_stream_passes_on_the_part_of_a_hint_that_is_inside_its_file(void **state)
{
    fixture *f = *state;
    rm_mount mount = mount_disk(f, disks, SMALL);
    rm_stream *stream = rm_stream_open(f->rm, "7");
    assert_ok(rm_unmount(f->rm, mount));
    assert_true(rm_stream_read_ahead(stream, 400, UINT64_MAX));
    assert_int_equal(disks->files[7].hinted_bytes, SMALL - 400);
    assert_false(rm_stream_read_ahead(stream, SMALL, 1));
    assert_false(rm_stream_read_ahead(stream, 0, 0));
    disks->is_warm = true;
    assert_false(rm_stream_read_ahead(stream, 0, 1));
    assert_int_equal(disks->calls, 2);
    assert_int_equal(disks->wrong_ranges + rm_stream_tell(stream), 0);
    assert_ok(rm_stream_close(stream));
    assert_false(rm_stream_read_ahead(NULL, 0, 1));
    assert_result(rm_last_result(), RM_ERR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(updates_hint_each_file_once_in_order_and_not_too_far_ahead),
        WITH_MANAGER(a_wait_for_a_group_hints_too_and_large_files_are_bounded_by_bytes),
        WITH_MANAGER(with_a_job_system_the_jobs_hint_and_updates_do_not),
        WITH_THREADED_MANAGERS(workers_hint_no_file_twice_and_not_too_far_ahead),
        WITH_MANAGER(types_with_and_without_a_finalize_are_hinted_side_by_side),
        WITH_MANAGER(waits_further_down_the_queue_take_turns_with_its_head),
        WITH_MANAGER(nothing_of_a_lower_priority_is_hinted_while_a_higher_one_is_queued),
        WITH_MANAGER(a_lone_load_sends_no_hint_and_does_not_disturb_the_queue),
        WITH_MANAGER(loads_that_are_raised_are_hinted_at_their_new_priority),
        WITH_MANAGER(cancelled_loads_are_not_hinted_and_those_hinted_already_hold_nothing_up),
        WITH_THREADED_MANAGERS(during_a_hint_loads_run_and_are_cancelled_and_the_mount_is_removed),
        WITH_MANAGER(only_the_head_of_a_streamed_file_is_hinted),
        WITH_MANAGER(each_mount_hears_of_its_winning_files_by_its_own_names),
        WITH_MANAGER(a_source_without_the_callback_still_shadows_and_is_not_searched_in_vain),
        WITH_MANAGER(a_warm_source_is_seldom_asked_until_it_turns_cold),
        WITH_MANAGER(a_stream_passes_on_the_part_of_a_hint_that_is_inside_its_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
