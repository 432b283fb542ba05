/* Adds what Microsoft's <time.h> declares and Wine 8's doesn't. */
#pragma once
#include_next <time.h>

int __cdecl _gmtime64_s(struct tm *date, const __time64_t *seconds);
#define gmtime_s _gmtime64_s
