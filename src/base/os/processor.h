/* Which vectors the processor has, beyond those that the compiler may use everywhere. */
#ifndef RMI_BASE_PROCESSOR_H
#define RMI_BASE_PROCESSOR_H

#include <stdbool.h>

/* Whether single functions can be compiled for AVX2. GCC for Windows can't: it doesn't align the stack for them. */
#if defined(_M_ARM64EC) || (defined(__SEH__) && !defined(__clang__))
#define RMI_COMPILES_AVX2 0
#elif (defined(__x86_64__) && defined(__SSE2__)) || defined(_M_X64)
#define RMI_COMPILES_AVX2 1
#else
#define RMI_COMPILES_AVX2 0
#endif

/* Whether those functions exist, and can run here. It is cheap to ask often. */
bool rmi_has_avx2(void);

#endif
