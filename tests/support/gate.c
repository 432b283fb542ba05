/* Waiting in tests: gates that hold other threads, and polling that gives up. */
#include "support.h"

#include <sched.h>
#include <time.h>

const uint32_t worker_counts[5] = {0, 1, 2, 3, 4};

static struct timespec end_of_patience(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    time.tv_sec += PATIENCE_SECONDS;
    return time;
}

void gate_init(test_gate *gate)
{
    memset(gate, 0, sizeof *gate);
    pthread_mutex_init(&gate->mutex, NULL);
    pthread_cond_init(&gate->changed, NULL);
}

void gate_destroy(test_gate *gate)
{
    pthread_cond_destroy(&gate->changed);
    pthread_mutex_destroy(&gate->mutex);
}

bool gate_pass(test_gate *gate)
{
    struct timespec deadline = end_of_patience();
    pthread_mutex_lock(&gate->mutex);
    gate->arrivals++;
    pthread_cond_broadcast(&gate->changed);
    while (!gate->open && pthread_cond_timedwait(&gate->changed, &gate->mutex, &deadline) == 0)
        continue;
    bool open = gate->open;
    pthread_mutex_unlock(&gate->mutex);
    return open;
}

static void set_open(test_gate *gate, bool open)
{
    pthread_mutex_lock(&gate->mutex);
    gate->open = open;
    pthread_cond_broadcast(&gate->changed);
    pthread_mutex_unlock(&gate->mutex);
}

void gate_open(test_gate *gate)
{
    set_open(gate, true);
}

void gate_close(test_gate *gate)
{
    set_open(gate, false);
}

size_t gate_arrivals(test_gate *gate)
{
    pthread_mutex_lock(&gate->mutex);
    size_t arrivals = gate->arrivals;
    pthread_mutex_unlock(&gate->mutex);
    return arrivals;
}

void gate_await(test_gate *gate, size_t count)
{
    struct timespec deadline = end_of_patience();
    pthread_mutex_lock(&gate->mutex);
    while (gate->arrivals < count && pthread_cond_timedwait(&gate->changed, &gate->mutex, &deadline) == 0)
        continue;
    size_t arrivals = gate->arrivals;
    pthread_mutex_unlock(&gate->mutex);
    if (arrivals < count)
        fail_msg("only %zu of %zu arrived at the gate", arrivals, count);
}

void keep_waiting(test_wait *wait, const char *condition, const char *file, int line)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    double now = (double)time.tv_sec;
    if (wait->rounds++ == 0)
        wait->deadline = now + PATIENCE_SECONDS;
    if (now > wait->deadline) {
        print_error("gave up waiting for %s\n", condition);
        _fail(file, line);
    }
    /* Most waits end in a few rounds. A long one should leave the cores to the threads that it waits for. */
    if (wait->rounds < 200)
        sched_yield();
    else
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}
