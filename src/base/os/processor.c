/* Which vectors the processor has. The instruction CPUID would tell too, but takes microseconds in a virtual machine.
 */
#if defined(_WIN32)
#include "base/os/win32/win32.h"
#endif

#include "base/os/processor.h"

bool rmi_has_avx2(void)
{
#if !RMI_COMPILES_AVX2
    return false;
#elif defined(_WIN32)
    const DWORD avx2_feature = 40; /* PF_AVX2_INSTRUCTIONS_AVAILABLE, which older SDKs lack */
    return IsProcessorFeaturePresent(avx2_feature) != 0;
#else
    return __builtin_cpu_supports("avx2") != 0;
#endif
}
