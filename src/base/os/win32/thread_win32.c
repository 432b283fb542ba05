/* Threads, locks and the clock on Windows. */
#include "base/os/win32/win32.h"

#include "base/os/thread.h"

#include <process.h>

#define LONGEST_WAIT_US UINT64_C(3600000000) /* a longer wait returns early, as it may anyway */

_Static_assert(sizeof(SRWLOCK) == sizeof(rmi_native_mutex), "thread.h does without windows.h");
_Static_assert(sizeof(CONDITION_VARIABLE) == sizeof(rmi_native_condition), "thread.h does without windows.h");

static SRWLOCK *lock_of(rmi_mutex *mutex)
{
    return (SRWLOCK *)&mutex->native;
}

static CONDITION_VARIABLE *variable_of(rmi_condition *condition)
{
    return (CONDITION_VARIABLE *)&condition->native;
}

/* Rounded up, or the last millisecond of a wait would be spent spinning. */
static DWORD milliseconds_of(uint64_t time_us)
{
    return (DWORD)(((time_us < LONGEST_WAIT_US ? time_us : LONGEST_WAIT_US) + 999) / 1000);
}

static void set_holder(rmi_mutex *mutex, bool held)
{
    if (RMI_ASSERTIONS)
        mutex->holder = held ? rmi_thread_id() : 0;
}

void rmi_mutex_init(rmi_mutex *mutex)
{
    set_holder(mutex, false);
    InitializeSRWLock(lock_of(mutex));
}

void rmi_mutex_destroy(rmi_mutex *mutex)
{
    (void)mutex;
}

void rmi_lock(rmi_mutex *mutex)
{
    AcquireSRWLockExclusive(lock_of(mutex));
    set_holder(mutex, true);
}

void rmi_unlock(rmi_mutex *mutex)
{
    RMI_ASSERT_LOCKED(mutex);
    set_holder(mutex, false);
    ReleaseSRWLockExclusive(lock_of(mutex));
}

void rmi_condition_init(rmi_condition *condition)
{
    InitializeConditionVariable(variable_of(condition));
}

void rmi_condition_destroy(rmi_condition *condition)
{
    (void)condition;
}

void rmi_condition_wait(rmi_condition *condition, rmi_mutex *mutex, uint64_t deadline_us)
{
    DWORD time_ms = INFINITE;
    if (deadline_us != RMI_NO_DEADLINE) {
        uint64_t now_us = rmi_now_us();
        if (now_us >= deadline_us)
            return;
        time_ms = milliseconds_of(deadline_us - now_us);
    }
    (void)SleepConditionVariableSRW(variable_of(condition), lock_of(mutex), time_ms, 0);
    set_holder(mutex, true);
}

void rmi_condition_signal(rmi_condition *condition)
{
    WakeConditionVariable(variable_of(condition));
}

void rmi_condition_broadcast(rmi_condition *condition)
{
    WakeAllConditionVariable(variable_of(condition));
}

bool rmi_has_threads(void)
{
    return true;
}

/* The function is looked up, since it came only with Windows 10, version 1607. */
static void name_this_thread(const char *name)
{
    typedef HRESULT WINAPI describer(HANDLE thread, const wchar_t *description);
    HMODULE system = GetModuleHandleW(L"kernelbase.dll");
    describer *describe = system ? (describer *)(void (*)(void))GetProcAddress(system, "SetThreadDescription") : NULL;
    wchar_t wide[16];
    if (describe && MultiByteToWideChar(CP_UTF8, 0, name, -1, wide, ARRAYSIZE(wide)))
        (void)describe(GetCurrentThread(), wide);
}

static unsigned __stdcall run_thread(void *argument)
{
    rmi_thread *thread = argument;
    name_this_thread(thread->name);
    thread->run(thread->argument);
    return 0;
}

rm_result rmi_thread_start(rmi_thread *thread, const char *name, void (*run)(void *argument), void *argument)
{
    *thread = (rmi_thread){.run = run, .argument = argument, .name = name};
    /* Its stack is as large as the main thread's. */
    thread->native = (HANDLE)_beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
    if (thread->native)
        return RM_OK;
    return rm_fail(RM_ERR_LIMIT, "the system refused to start the thread \"%s\" (error %lu); ask for fewer workers",
                   name, GetLastError());
}

void rmi_thread_join(rmi_thread *thread)
{
    WaitForSingleObject(thread->native, INFINITE);
    CloseHandle(thread->native);
}

void rmi_thread_yield(void)
{
    SwitchToThread();
}

uint32_t rmi_core_count(void)
{
    /* A process may be allowed fewer cores than the machine has. One that spans groups of them has no mask. */
    DWORD_PTR allowed, present;
    uint32_t count = 0;
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present)) {
        for (; allowed; allowed &= allowed - 1)
            count++;
    }
    if (count == 0)
        count = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return count ? count : 1;
}

uint64_t rmi_now_us(void)
{
    LARGE_INTEGER counter, frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)counter.QuadPart, ticks_a_second = (uint64_t)frequency.QuadPart;
    return ticks / ticks_a_second * 1000000 + ticks % ticks_a_second * 1000000 / ticks_a_second;
}

int64_t rmi_wall_ms(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return rmi_nanoseconds_of(now) / 1000000;
}

void rmi_sleep_us(uint32_t time_us)
{
    Sleep(milliseconds_of(time_us));
}
