/* Dates as text. */
#ifndef RMI_BASE_UTC_H
#define RMI_BASE_UTC_H

#include <stdint.h>

#define RMI_UTC_SIZE 40

/* Writes milliseconds since 1970 in the form 2024-02-29T13:05:09.042Z. */
void rmi_format_utc(int64_t time_ms, char out[RMI_UTC_SIZE]);

#endif
