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

/* Inlines into a fast path all that it calls, except what is RMI_OUT_OF_LINE or in another file. */
#if defined(__GNUC__)
#define RMI_FLATTENED __attribute__((flatten))
#else
#define RMI_FLATTENED
#endif

#endif
