/* Threads, locks and the clock. Where a platform has no threads, locks do nothing and no thread starts. */
#ifndef RMI_BASE_THREAD_H
#define RMI_BASE_THREAD_H

#include "base/assert.h"
#include "base/compiler.h"

#include <resmgr/basics.h>

#if defined(_WIN32)
typedef void *rmi_native_mutex;     /* an SRWLOCK */
typedef void *rmi_native_condition; /* a CONDITION_VARIABLE */
typedef void *rmi_native_thread;    /* a HANDLE */
#else
#include <pthread.h>
typedef pthread_mutex_t rmi_native_mutex;
typedef pthread_cond_t rmi_native_condition;
typedef pthread_t rmi_native_thread;
#endif

#define RMI_NO_DEADLINE UINT64_MAX

typedef struct rmi_mutex {
    rmi_native_mutex native;
    uintptr_t holder; /* the thread's id, or 0; kept only where assertions are on */
} rmi_mutex;

typedef struct rmi_condition {
    rmi_native_condition native;
} rmi_condition;

/* It must stay where it is until it is joined. */
typedef struct rmi_thread {
    rmi_native_thread native;
    void (*run)(void *argument);
    void *argument;
    const char *name;
} rmi_thread;

void rmi_mutex_init(rmi_mutex *mutex);
void rmi_mutex_destroy(rmi_mutex *mutex);
void rmi_lock(rmi_mutex *mutex);
void rmi_unlock(rmi_mutex *mutex);

/* States that this thread holds a mutex. */
#define RMI_ASSERT_LOCKED(mutex) RMI_ASSERT((mutex)->holder == rmi_thread_id())

void rmi_condition_init(rmi_condition *condition);
void rmi_condition_destroy(rmi_condition *condition);
/* Returns when signalled, spuriously, or once rmi_now_us has reached the deadline. */
void rmi_condition_wait(rmi_condition *condition, rmi_mutex *mutex, uint64_t deadline_us);
void rmi_condition_signal(rmi_condition *condition);
void rmi_condition_broadcast(rmi_condition *condition);

bool rmi_has_threads(void);
/* name is a static string of at most 15 bytes, for debuggers and profilers. */
rm_result rmi_thread_start(rmi_thread *thread, const char *name, void (*run)(void *argument), void *argument);
void rmi_thread_join(rmi_thread *thread);
/* Offers the rest of this time slice to other threads. */
void rmi_thread_yield(void);
/* Never 0, and never that of another thread, even one that has ended. */
uintptr_t rmi_thread_id(void);
uint32_t rmi_core_count(void);
/* Roughly where the caller's stack is now. Stacks grow downwards. */
uintptr_t rmi_stack_position(void);

/* Monotonic, from an arbitrary start. */
uint64_t rmi_now_us(void);
/* Milliseconds since 1970, for what is stored. */
int64_t rmi_wall_ms(void);
void rmi_sleep_us(uint32_t time_us);

#endif
