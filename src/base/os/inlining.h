/* Hints to the compiler and the CPU, for the few paths whose instructions are counted. A compiler without them loses
 * only speed. */
#ifndef RMI_BASE_INLINING_H
#define RMI_BASE_INLINING_H

/* Keeps a slow path from making its caller save registers. */
#if defined(__GNUC__)
#define RMI_OUT_OF_LINE __attribute__((noinline))
#elif defined(_MSC_VER)
#define RMI_OUT_OF_LINE __declspec(noinline)
#else
#define RMI_OUT_OF_LINE
#endif

/* Inlines into a fast path all that it calls, except what is RMI_OUT_OF_LINE or in another file. */
#if defined(__GNUC__)
#define RMI_FLATTENED __attribute__((flatten))
#else
#define RMI_FLATTENED
#endif

/* Makes the code for a condition that mostly holds follow in a straight line. */
#if defined(__GNUC__)
#define RMI_LIKELY(condition) __builtin_expect(!!(condition), 1)
#else
#define RMI_LIKELY(condition) (condition)
#endif

/* Starts to fetch a cache line. This is no access to memory, so it can't race with another thread's. */
#if defined(__GNUC__)
#define RMI_PREFETCH(address) __builtin_prefetch(address)
#else
#define RMI_PREFETCH(address) ((void)(address))
#endif

#endif
