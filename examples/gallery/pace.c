/* The clock, sleep and terminal of Windows and of POSIX. */
#define _POSIX_C_SOURCE 200809L

#include "pace.h"

#ifdef _WIN32

#include <io.h>
#include <windows.h>

double now_seconds(void)
{
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / (double)frequency.QuadPart;
}

void sleep_until(double seconds)
{
    double left = seconds - now_seconds();
    if (left > 0)
        Sleep((DWORD)(left * 1e3));
}

bool stderr_is_a_terminal(void)
{
    return _isatty(2);
}

#else

#include <time.h>
#include <unistd.h>

double now_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void sleep_until(double seconds)
{
    double left = seconds - now_seconds();
    if (left > 0)
        nanosleep(&(struct timespec){(time_t)left, (long)((left - (double)(time_t)left) * 1e9)}, NULL);
}

bool stderr_is_a_terminal(void)
{
    return isatty(STDERR_FILENO);
}

#endif
