/* Threads, locks and the clock on POSIX systems. Emscripten without -pthread has stubs for the locks, and no threads.
 */
#include "base/os/posix/posix.h"

#include "base/os/thread.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

#if defined(__APPLE__)
#include <mach/mach.h>
#endif

#if defined(__EMSCRIPTEN__) && !defined(__EMSCRIPTEN_PTHREADS__)
#define HAS_THREADS 0
#else
#define HAS_THREADS 1
#endif

/* Loaders run on these threads, and some systems give a new thread as little as 64 KiB. */
#define LEAST_STACK_BYTES ((size_t)1 << 20)
/* A longer wait returns early, as it may anyway; this keeps the sums within a 32-bit time_t. */
#define LONGEST_WAIT_US UINT64_C(3600000000)

static struct timespec timespec_of(uint64_t time_us)
{
    return (struct timespec){.tv_sec = (time_t)(time_us / 1000000), .tv_nsec = (long)(time_us % 1000000) * 1000};
}

static void set_holder(rmi_mutex *mutex, bool held)
{
    if (RMI_ASSERTIONS)
        mutex->holder = held ? rmi_thread_id() : 0;
}

void rmi_mutex_init(rmi_mutex *mutex)
{
    set_holder(mutex, false);
    pthread_mutex_init(&mutex->native, NULL);
}

void rmi_mutex_destroy(rmi_mutex *mutex)
{
    pthread_mutex_destroy(&mutex->native);
}

void rmi_lock(rmi_mutex *mutex)
{
    pthread_mutex_lock(&mutex->native);
    set_holder(mutex, true);
}

void rmi_unlock(rmi_mutex *mutex)
{
    RMI_ASSERT_LOCKED(mutex);
    set_holder(mutex, false);
    pthread_mutex_unlock(&mutex->native);
}

void rmi_condition_init(rmi_condition *condition)
{
#if defined(__APPLE__) || !HAS_THREADS
    pthread_cond_init(&condition->native, NULL);
#else
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&condition->native, &attributes);
    pthread_condattr_destroy(&attributes);
#endif
}

void rmi_condition_destroy(rmi_condition *condition)
{
    pthread_cond_destroy(&condition->native);
}

static void wait_briefly(rmi_condition *condition, rmi_mutex *mutex, uint64_t now_us, uint64_t time_us)
{
#if !HAS_THREADS
    /* With one thread nobody can signal, so this only keeps the caller's loop from spinning. */
    (void)condition, (void)mutex, (void)now_us;
    rmi_sleep_us(time_us < 1000 ? (uint32_t)time_us : 1000);
#elif defined(__APPLE__)
    /* Its conditions cannot be bound to the monotonic clock. */
    (void)now_us;
    struct timespec span = timespec_of(time_us);
    pthread_cond_timedwait_relative_np(&condition->native, &mutex->native, &span);
#else
    struct timespec deadline = timespec_of(now_us + time_us);
    pthread_cond_timedwait(&condition->native, &mutex->native, &deadline);
#endif
}

void rmi_condition_wait(rmi_condition *condition, rmi_mutex *mutex, uint64_t deadline_us)
{
#if HAS_THREADS
    if (deadline_us == RMI_NO_DEADLINE) {
        pthread_cond_wait(&condition->native, &mutex->native);
        set_holder(mutex, true);
        return;
    }
#endif
    uint64_t now_us = rmi_now_us();
    if (now_us >= deadline_us)
        return;
    uint64_t time_us = deadline_us - now_us;
    wait_briefly(condition, mutex, now_us, time_us < LONGEST_WAIT_US ? time_us : LONGEST_WAIT_US);
    set_holder(mutex, true);
}

void rmi_condition_signal(rmi_condition *condition)
{
    pthread_cond_signal(&condition->native);
}

void rmi_condition_broadcast(rmi_condition *condition)
{
    pthread_cond_broadcast(&condition->native);
}

bool rmi_has_threads(void)
{
    return HAS_THREADS;
}

#if HAS_THREADS

static void *run_thread(void *argument)
{
    rmi_thread *thread = argument;
#if defined(__APPLE__)
    pthread_setname_np(thread->name);
#elif defined(__linux__)
    pthread_setname_np(pthread_self(), thread->name);
#endif
    thread->run(thread->argument);
    return NULL;
}

/* Signals that ask a program to stop belong to the host, so its handlers must not run on our threads. They are
 * blocked before the thread is created, since it inherits the mask and is so covered from its first instruction. */
static int create_without_stop_signals(rmi_thread *thread, const pthread_attr_t *attributes)
{
    const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t blocked, before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaddset(&blocked, numbers[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int error = pthread_create(&thread->native, attributes, run_thread, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

rm_result rmi_thread_start(rmi_thread *thread, const char *name, void (*run)(void *argument), void *argument)
{
    *thread = (rmi_thread){.run = run, .argument = argument, .name = name};
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error == 0) {
        size_t stack_bytes = 0;
        if (pthread_attr_getstacksize(&attributes, &stack_bytes) == 0 && stack_bytes < LEAST_STACK_BYTES)
            pthread_attr_setstacksize(&attributes, LEAST_STACK_BYTES);
        error = create_without_stop_signals(thread, &attributes);
        pthread_attr_destroy(&attributes);
    }
    if (error == 0)
        return RM_OK;
    return rm_fail(error == ENOMEM ? RM_ERR_NO_MEMORY : RM_ERR_LIMIT,
                   "the system refused to start the thread \"%s\" (error %d); ask for fewer workers", name, error);
}

void rmi_thread_join(rmi_thread *thread)
{
    pthread_join(thread->native, NULL);
}

#else

rm_result rmi_thread_start(rmi_thread *thread, const char *name, void (*run)(void *argument), void *argument)
{
    (void)thread, (void)run, (void)argument;
    return rm_fail(RM_ERR_UNSUPPORTED, "cannot start the thread \"%s\": set workers to 0, or build with -pthread",
                   name);
}

void rmi_thread_join(rmi_thread *thread)
{
    (void)thread;
}

#endif

void rmi_thread_yield(void)
{
#if defined(__APPLE__)
    /* Its sched_yield lowers the thread's priority for a whole time slice, which could cost a frame. This is 1 ms. */
    thread_switch(MACH_PORT_NULL, SWITCH_OPTION_DEPRESS, 1);
#else
    sched_yield();
#endif
}

uint32_t rmi_core_count(void)
{
#if defined(__linux__) && defined(CPU_COUNT)
    /* A container or taskset may allow fewer cores than the machine has. */
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint32_t)CPU_COUNT(&allowed);
#endif
    long count = HAS_THREADS ? sysconf(_SC_NPROCESSORS_ONLN) : 1;
    return count < 1 ? 1 : (uint32_t)count;
}

uint64_t rmi_now_us(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

int64_t rmi_wall_ms(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void rmi_sleep_us(uint32_t time_us)
{
    struct timespec left = timespec_of(time_us);
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}
