/* What real job systems do: fibers that resume on another thread, waits that run other jobs, and threads that end. */
#include "support.h"

#include <stdatomic.h>

/* The sanitizers must be told of each switch between stacks, and not every C library has ucontext. */
#if defined(__GLIBC__) && !SANITIZED
#define HAS_FIBERS 1
#include <ucontext.h>
#else
#define HAS_FIBERS 0
#endif

typedef struct host {
    rm_manager *rm;
    rm_type type;
    int wakes, refusals;
    rm_result blocking_result;
    _Atomic int finalizes;
    rm_queue queue;
} host;

static void count_wake(void *user)
{
    ((host *)((fixture *)user)->user)->wakes++;
}

static void start(fixture *f, host *h, rm_result (*load)(rm_load *, void *))
{
    f->user = h;
    fixture_restart(f, &(rm_config){.wake = count_wake}, NULL);
    scratch_write_text(f->folder, "a", "a");
    h->rm = f->rm;
    h->type = rm_register_type(f->rm, &(rm_type_desc){.name = "thing"});
    assert_ok(rm_register_loader(f->rm, &(rm_loader_desc){.type = h->type, .load = load, .user = h}));
}

static bool run_job(host *h)
{
    if (!h->wakes)
        return false;
    h->wakes--;
    h->refusals += !rm_work(h->rm) && rm_last_result() == RM_ERR_WRONG_THREAD;
    return true;
}

static rm_result load_and_help(rm_load *load, void *user)
{
    host *h = user;
    run_job(h);
    h->blocking_result = rm_acquire(h->rm, h->type, "a").bits ? RM_OK : rm_last_result();
    rm_load_set_data(load, h, 0);
    return RM_OK;
}

static void a_wake_that_is_answered_inside_a_loader_is_sent_again(void **state)
{
    host h = {0};
    start(*state, &h, load_and_help);
    rm_handle handles[40];
    for (int i = 0; i < 40; i++) {
        char params[16];
        snprintf(params, sizeof params, "n=%d", i);
        handles[i] = rm_acquire_ex(h.rm, &(rm_request){.type = h.type, .name = "a", .params = params, .async = true});
    }
    while (run_job(&h))
        continue;
    assert_true(h.refusals > 0);
    assert_result(h.blocking_result, RM_ERR_WRONG_THREAD);
    for (int i = 0; i < 40; i++) {
        assert_ok(rm_status(h.rm, handles[i]));
        assert_ok(rm_release(h.rm, handles[i]));
    }
    fixture_restart(*state, NULL, NULL);
}

#if HAS_FIBERS
static ucontext_t fiber, first_thread, second_thread;
static rm_manager *fiber_manager;

static rm_result load_and_suspend(rm_load *load, void *user)
{
    if (strcmp(rm_load_name(load), "a") == 0)
        swapcontext(&fiber, &first_thread);
    rm_load_set_data(load, user, 0);
    return RM_OK;
}

static void run_fiber(void)
{
    rm_work(fiber_manager);
    setcontext(&second_thread);
}

static void *resume_fiber(void *argument)
{
    swapcontext(&second_thread, &fiber);
    return rm_wait(fiber_manager, *(rm_handle *)argument, 0) == RM_OK ? argument : NULL;
}

static void a_loader_in_a_fiber_may_be_suspended_and_end_on_another_thread(void **state)
{
    static char stack[256 * 1024];
    fixture *f = *state;
    host h = {0};
    start(f, &h, load_and_suspend);
    scratch_write_text(f->folder, "b", "b");
    fiber_manager = h.rm;
    rm_handle a = rm_acquire_async(h.rm, h.type, "a");
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&fiber, run_fiber, 0);
    swapcontext(&first_thread, &fiber);

    /* While it is suspended, this thread is not inside it. */
    assert_result(rm_status(h.rm, a), RM_PENDING);
    assert_ok(rm_update(h.rm, 0));
    rm_handle b = rm_acquire(h.rm, h.type, "b");
    assert_ok(rm_status(h.rm, b));

    pthread_t thread;
    void *could_wait;
    assert_int_equal(pthread_create(&thread, NULL, resume_fiber, &a), 0);
    pthread_join(thread, &could_wait);
    assert_non_null(could_wait);
    assert_ok(rm_update(h.rm, 0));
    assert_true(rm_on_main_thread(h.rm));
    assert_ok(rm_release(h.rm, a));
    assert_ok(rm_release(h.rm, b));
    fixture_restart(f, NULL, NULL);
}
#endif

static rm_result load_plainly(rm_load *load, void *user)
{
    rm_load_set_data(load, user, 0);
    return RM_OK;
}

static rm_result count_finalize(rm_load *load, void *user)
{
    (void)load;
    ((host *)user)->finalizes++;
    return RM_OK;
}

static void *render_once(void *argument)
{
    host *h = argument;
    rm_queue_pump(h->rm, h->queue, RM_FOREVER);
    return NULL;
}

static void *act_as_renderer(void *argument)
{
    host *h = argument;
    return rm_device_lost(h->rm, h->type) == RM_ERR_WRONG_THREAD ? h : NULL;
}

static void *run_thread(void *(*run)(void *), host *h)
{
    pthread_t thread;
    void *result = NULL;
    assert_int_equal(pthread_create(&thread, NULL, run, h), 0);
    pthread_join(thread, &result);
    return result;
}

static void a_new_thread_does_not_inherit_the_queue_of_one_that_ended(void **state)
{
    fixture *f = *state;
    host h = {.rm = f->rm, .queue = rm_queue_create(f->rm)};
    h.type = rm_register_type(
        f->rm, &(rm_type_desc){.name = "texture", .finalize = count_finalize, .queue = h.queue, .user = &h});
    assert_ok(rm_register_loader(f->rm, &(rm_loader_desc){.type = h.type, .load = load_plainly, .user = &h}));
    run_thread(render_once, &h);
    assert_ptr_equal(run_thread(act_as_renderer, &h), &h);
}

static void a_queue_that_could_not_be_made_is_refused_and_never_taken_for_mains(void **state)
{
    fixture *f = *state;
    for (int i = 0; i < 7; i++)
        assert_int_not_equal(rm_queue_create(f->rm).bits, RM_NO_QUEUE);
    rm_queue none = rm_queue_create(f->rm);
    assert_result(rm_last_result(), RM_ERR_LIMIT);
    assert_int_equal(rm_register_type(f->rm, &(rm_type_desc){.name = "t", .finalize = count_finalize, .queue = none}),
                     0);
    assert_contains(rm_last_message(), "rm_queue_create");
    assert_result(rm_queue_pump(f->rm, none, 0), RM_ERR_ARGUMENT);
    assert_int_equal(rm_register_type(f->rm, &(rm_type_desc){.name = "t", .queue = rm_queue_create(NULL)}), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_wake_that_is_answered_inside_a_loader_is_sent_again),
#if HAS_FIBERS
        WITH_MANAGER(a_loader_in_a_fiber_may_be_suspended_and_end_on_another_thread),
#endif
        WITH_MANAGER(a_new_thread_does_not_inherit_the_queue_of_one_that_ended),
        WITH_MANAGER(a_queue_that_could_not_be_made_is_refused_and_never_taken_for_mains),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
