/* A finalize that takes several calls: its time, its state, and the cancel that ends it otherwise. */
#include "generated.h"

typedef struct gpu {
    generated files;
    rm_manager *rm;
    rm_type type;
    rm_queue queue;
    int slices; /* that an upload takes */
    bool fails;
    uint32_t time_left;
    pthread_t thread;
    _Atomic int begun, cancelled, lost, disposed, misplaced;
} gpu;

typedef struct upload {
    int slices_done;
    const char *pixels;
} upload;

static rm_result decode(rm_load *load, void *user)
{
    (void)user;
    char *pixels = rm_load_alloc(load, 7);
    rm_load_set_data(load, memcpy(pixels, "pixels", 7), 0);
    rm_load_set_state(load, pixels, NULL, NULL);
    return rm_last_result() == RM_ERR_ARGUMENT && !rm_load_state(load) ? RM_OK : RM_ERR_CORRUPT;
}

static void cancel(void *state, bool device_lost, void *user)
{
    gpu *g = user;
    upload *u = state;
    g->misplaced += !pthread_equal(pthread_self(), g->thread) || strcmp(u->pixels, "pixels") != 0;
    g->lost += device_lost;
    g->cancelled++;
    free(u);
}

static rm_result upload_slice(rm_load *load, void *user)
{
    gpu *g = user;
    upload *u = rm_load_state(load);
    if (!u) {
        u = calloc(1, sizeof *u);
        u->pixels = rm_load_data(load);
        rm_load_set_state(load, u, cancel, g);
        g->begun++;
    }
    g->time_left = rm_load_time_left(load);
    g->misplaced += u->pixels != rm_load_data(load);
    if (++u->slices_done < g->slices)
        return RM_PENDING;
    if (g->fails)
        return RM_ERR_IO;
    rm_load_set_data(load, u, 0);
    return RM_OK;
}

static void dispose(void *data, bool device_lost, void *user)
{
    (void)device_lost;
    ((gpu *)user)->disposed++;
    free(data);
}

/* Gives a texture whose upload has begun, on a queue of its own, which this thread pumps. */
static rm_handle begin_upload(fixture *f, gpu *g)
{
    g->rm = f->rm;
    g->thread = pthread_self();
    g->queue = rm_queue_create(f->rm);
    g->slices = INT32_MAX;
    mount_generated(f->rm, &g->files, NULL);
    rm_type_desc desc = {.name = "texture", .finalize = upload_slice, .dispose = dispose, .queue = g->queue, .user = g};
    g->type = add_type(f->rm, desc, decode);
    rm_handle handle = rm_acquire_async(f->rm, g->type, "a");
    UPDATE_UNTIL(f->rm, (rm_queue_pump(f->rm, g->queue, 0), g->begun == 1));
    return handle;
}

static void pump_until_settled(gpu *g, rm_handle handle)
{
    UPDATE_UNTIL(g->rm, (rm_queue_pump(g->rm, g->queue, 0), rm_status(g->rm, handle) != RM_PENDING));
}

static void end(fixture *f, gpu *g, int cancelled, int disposed)
{
    fixture_restart(f, NULL, NULL);
    assert_int_equal(g->cancelled, cancelled);
    assert_int_equal(g->disposed, disposed);
    assert_int_equal(g->begun, cancelled + disposed);
    assert_int_equal(g->misplaced, 0);
}

static void the_state_lasts_from_call_to_call_and_a_success_is_not_cancelled(void **state)
{
    fixture *f = *state;
    gpu g = {0};
    rm_handle handle = fixture_hold(f, begin_upload(f, &g));
    assert_int_equal(g.time_left, 0);
    assert_ok(rm_queue_pump(f->rm, g.queue, 100000000));
    assert_in_range(g.time_left, 1, 100000000);
    g.slices = 5;
    assert_ok(rm_wait(f->rm, handle, RM_FOREVER));
    assert_int_equal(g.time_left, RM_FOREVER);
    assert_int_equal(((const upload *)rm_get(f->rm, handle))->slices_done, 5);
    end(f, &g, 0, 1);
}

static void a_release_cancels_on_the_queues_thread_only(void **state)
{
    fixture *f = *state;
    gpu g = {0};
    assert_ok(rm_release(f->rm, begin_upload(f, &g)));
    UPDATE_UNTIL(f->rm, rm_get_stats(f->rm, g.type).pending == 0);
    assert_ok(rm_update(f->rm, RM_FOREVER));
    assert_int_equal(g.cancelled, 0);
    UPDATE_UNTIL(f->rm, (rm_queue_pump(f->rm, g.queue, 0), g.cancelled == 1));
    end(f, &g, 1, 0);
}

static void a_failure_cancels(void **state)
{
    fixture *f = *state;
    gpu g = {.fails = true};
    rm_handle handle = fixture_hold(f, begin_upload(f, &g));
    g.slices = 3;
    pump_until_settled(&g, handle);
    assert_result(rm_status(f->rm, handle), RM_ERR_IO);
    assert_int_equal(g.cancelled, 1);
    end(f, &g, 1, 0);
}

static void a_reload_cancels_and_begins_with_no_state(void **state)
{
    fixture *f = *state;
    gpu g = {0};
    rm_handle handle = fixture_hold(f, begin_upload(f, &g));
    assert_ok(rm_reload(f->rm, handle));
    g.slices = 3;
    pump_until_settled(&g, handle);
    assert_ok(rm_status(f->rm, handle));
    end(f, &g, 1, 1);
}

static void a_lost_device_cancels_before_the_call_returns(void **state)
{
    fixture *f = *state;
    gpu g = {0};
    rm_handle handle = fixture_hold(f, begin_upload(f, &g));
    assert_ok(rm_device_lost(f->rm, g.type));
    assert_int_equal(g.lost, 1);
    g.slices = 3;
    pump_until_settled(&g, handle);
    assert_ok(rm_status(f->rm, handle));
    end(f, &g, 1, 1);
}

static void so_does_the_end_of_the_manager(void **state)
{
    fixture *f = *state;
    gpu g = {0};
    begin_upload(f, &g);
    assert_int_equal(rm_destroy(f->rm), 1);
    f->rm = NULL;
    end(f, &g, 1, 0);
    assert_int_equal(g.lost, 0);
}

#define LARGE ((size_t)8 << 20)

static rm_result decode_large(rm_load *load, void *user)
{
    (void)user;
    void *pixels = rm_load_alloc(load, LARGE);
    rm_load_set_data(load, pixels, 0);
    return pixels ? RM_OK : RM_ERR_NO_MEMORY;
}

static rm_result upload_at_once(rm_load *load, void *user)
{
    rm_load_set_data(load, user, 0);
    return RM_OK;
}

static void count_wake(void *user)
{
    ++*(int *)user;
}

static void a_large_block_is_freed_by_a_worker_and_not_in_the_update(void **state)
{
    (void)state;
    counting_allocator memory;
    int wakes = 0;
    rm_manager *rm =
        rm_create(&(rm_config){.allocator = counting_allocator_init(&memory), .wake = count_wake, .user = &wakes});
    rm_type type = rm_register_type(rm, &(rm_type_desc){.name = "large", .finalize = upload_at_once, .user = &wakes});
    assert_ok(rm_register_loader(rm, &(rm_loader_desc){.type = type, .load = decode_large, .no_file = true}));
    rm_handle handle = rm_acquire_async(rm, type, "large");
    while (rm_work(rm))
        continue;
    wakes = 0;
    assert_ok(rm_update(rm, RM_FOREVER));
    assert_ok(rm_status(rm, handle));
    assert_true(counting_allocator_counts(&memory).live_bytes > LARGE);
    assert_int_equal(wakes, 1);
    assert_true(rm_work(rm));
    assert_true(counting_allocator_counts(&memory).live_bytes < LARGE);
    assert_ok(rm_release(rm, handle));
    assert_int_equal(rm_destroy(rm), 0);
    assert_all_freed(&memory);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_EACH_MANAGER(the_state_lasts_from_call_to_call_and_a_success_is_not_cancelled),
        WITH_EACH_MANAGER(a_release_cancels_on_the_queues_thread_only),
        WITH_EACH_MANAGER(a_failure_cancels),
        WITH_EACH_MANAGER(a_reload_cancels_and_begins_with_no_state),
        WITH_EACH_MANAGER(a_lost_device_cancels_before_the_call_returns),
        WITH_EACH_MANAGER(so_does_the_end_of_the_manager),
        cmocka_unit_test(a_large_block_is_freed_by_a_worker_and_not_in_the_update),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
