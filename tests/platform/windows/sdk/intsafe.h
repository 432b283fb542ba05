/* Mbed TLS includes this for ULONG_MAX. */
#include <limits.h>
