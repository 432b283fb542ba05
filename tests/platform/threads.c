/* Threads where there are any, their absence where there are none, and the clock. */
#include "check.h"

#define THREADS 4
#define NAMES 16

#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
#define HAS_THREADS false
#else
#define HAS_THREADS true
#endif

static void workers_start_only_where_there_are_threads(stage *s)
{
    (void)s;
    rm_manager *rm = rm_create(&(rm_config){.workers = 2});
    CHECK(HAS_THREADS ? rm != NULL : !rm && rm_last_result() == RM_ERR_UNSUPPORTED);
    rm_destroy(rm);
    CHECK(rmi_core_count() >= 1);
}

static rm_result note_thread(rm_load *load, void *id)
{
    *(uintptr_t *)id = rmi_thread_id();
    rm_load_set_data(load, id, 0);
    return RM_OK;
}

static void a_load_runs_on_a_worker_and_finalize_on_main(stage *s)
{
    uintptr_t loader = 0, finalizer = 0;
    rm_type type = rm_register_type(s->rm, &(rm_type_desc){.name = "id", .finalize = note_thread, .user = &finalizer});
    CHECK_OK(rm_register_loader(s->rm, &(rm_loader_desc){.type = type, .load = note_thread, .user = &loader}));
    put_text(s, "a", "a");
    mount_folder(s, (rm_mount_desc){0});
    rm_handle handle = rm_acquire_async(s->rm, type, "a");
    UPDATE_UNTIL(s, rm_status(s->rm, handle) == RM_OK);
    CHECK(finalizer == rmi_thread_id() && loader && (loader != finalizer) == (s->workers > 0));
    CHECK_OK(rm_release(s->rm, handle));
}

static void a_wait_ends_at_its_deadline(stage *s)
{
    (void)s;
    rmi_mutex mutex;
    rmi_condition condition;
    rmi_mutex_init(&mutex);
    rmi_condition_init(&condition);
    rmi_lock(&mutex);
    int wakings = 0;
    for (uint64_t deadline = rmi_now_us() + 20000; rmi_now_us() < deadline; wakings++)
        rmi_condition_wait(&condition, &mutex, deadline);
    rmi_unlock(&mutex);
    CHECK(wakings < 100); /* it slept, and didn't spin */
    rmi_condition_destroy(&condition);
    rmi_mutex_destroy(&mutex);
}

typedef struct race {
    stage *stage;
    RMI_ATOMIC(int) finished;
} race;

static void acquire_and_release(void *argument)
{
    race *shared = argument;
    char name[32];
    for (int i = 0; i < 200; i++) {
        snprintf(name, sizeof name, "%d.txt", i * 7 % NAMES);
        CHECK(loads_as(shared->stage, name, name));
        snprintf(name, sizeof name, "%zx", (size_t)rmi_thread_id());
        rm_fail(RM_ERR_IO, "%s", name);
        if (i % 10 == 0)
            rmi_thread_yield();
        CHECK(strcmp(rm_last_message(), name) == 0);
    }
    CHECK(rm_update(shared->stage->rm, 0) == RM_ERR_WRONG_THREAD);
    rmi_atomic_fetch_add(&shared->finished, 1);
}

static void threads_share_resources_but_not_errors_while_main_evicts(stage *s)
{
    for (int i = 0; i < NAMES; i++) {
        char name[32];
        snprintf(name, sizeof name, "%d.txt", i);
        put_text(s, name, name);
    }
    mount_folder(s, (rm_mount_desc){0});
    race shared = {.stage = s};
    rmi_thread threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        CHECK_OK(rmi_thread_start(&threads[i], "racer", acquire_and_release, &shared));
    /* With no deadline of its own: under an emulator on a busy machine, this many loads can take any time. */
    while (rmi_atomic_load_acquire(&shared.finished) < THREADS) {
        rm_collect(s->rm);
        run_frame(s);
    }
    for (int i = 0; i < THREADS; i++)
        rmi_thread_join(&threads[i]);
}

const check thread_checks[] = {
    CHECK_THAT(workers_start_only_where_there_are_threads),
    CHECK_THAT(a_load_runs_on_a_worker_and_finalize_on_main),
    CHECK_THAT(a_wait_ends_at_its_deadline),
    CHECK_IF(HAS_THREADS, threads_share_resources_but_not_errors_while_main_evicts),
    {0},
};
