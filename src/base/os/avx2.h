/* AVX2's intrinsics, in a file that is compiled for any x86-64. Include this only if RMI_COMPILES_AVX2. */
#ifndef RMI_BASE_AVX2_H
#define RMI_BASE_AVX2_H

#include <immintrin.h>

/* clang-cl's <immintrin.h> leaves out what the command line didn't enable. These depend on their order. */
#if defined(__clang__) && defined(_MSC_VER)
#include <smmintrin.h>

#include <avxintrin.h>

#include <avx2intrin.h>
#endif

/* Marks a function that uses them. MSVC needs no mark. */
#if defined(__GNUC__) || defined(__clang__)
#define RMI_AVX2 __attribute__((target("avx2")))
#else
#define RMI_AVX2
#endif

#endif
