/* Dates as text, through the platform's thread-safe gmtime. */
#if !defined(_WIN32)
#include "base/os/posix/posix.h"
#endif

#include "base/os/utc.h"

#include <stdio.h>
#include <time.h>

void rmi_format_utc(int64_t time_ms, char out[RMI_UTC_SIZE])
{
    if (time_ms < 0)
        time_ms = 0;
    time_t seconds = (time_t)(time_ms / 1000);
    struct tm date = {0};
#if defined(_WIN32)
    gmtime_s(&date, &seconds);
#else
    gmtime_r(&seconds, &date);
#endif
    size_t length = strftime(out, RMI_UTC_SIZE, "%Y-%m-%dT%H:%M:%S", &date);
    snprintf(out + length, RMI_UTC_SIZE - length, ".%03dZ", (int)(time_ms % 1000));
}
