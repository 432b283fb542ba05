/* Hints on inlining, for the few paths whose instructions are counted. A compiler without them loses only speed. */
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

/* Makes one function of a fast path and all that it calls, where the compiler can see that and it isn't out of line. */
#if defined(__GNUC__)
#define RMI_FLATTENED __attribute__((flatten))
#else
#define RMI_FLATTENED
#endif

#endif
