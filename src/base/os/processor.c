/* Which vectors the processor has. */
#if defined(_WIN32)
#include "base/os/win32/win32.h"
#endif

#include "base/os/processor.h"

#if !RMI_COMPILES_AVX2

bool rmi_has_avx2(void)
{
    return false;
}

#elif defined(_WIN32)

bool rmi_has_avx2(void)
{
    const DWORD avx2_feature = 40; /* PF_AVX2_INSTRUCTIONS_AVAILABLE, which older SDKs lack */
    return IsProcessorFeaturePresent(avx2_feature) != 0;
}

#else

#include "base/os/atomic.h"

#include <cpuid.h>

/* Not __builtin_cpu_supports: that needs a part of the compiler's runtime which zig cc lacks. */
static bool ask_for_avx2(void)
{
    const unsigned sse_and_avx_state = 6;
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return false;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0)); /* which registers the system saves for each thread */
    return (a & sse_and_avx_state) == sse_and_avx_state && __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_AVX2);
}

/* The answer is kept, since CPUID takes microseconds in a virtual machine. */
bool rmi_has_avx2(void)
{
    enum { NOT_ASKED, ABSENT, PRESENT };
    static RMI_ATOMIC(int) kept;
    int answer = rmi_atomic_load_relaxed(&kept);
    if (answer == NOT_ASKED) {
        answer = ask_for_avx2() ? PRESENT : ABSENT;
        rmi_atomic_store_relaxed(&kept, answer);
    }
    return answer == PRESENT;
}

#endif
