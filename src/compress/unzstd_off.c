/* Stands in for Zstandard, which comes with the pack module, in a build that has only zips. */
#include "compress/unzstd.h"

rm_result rmi_unzstd_start(rmi_scratch *scratch)
{
    (void)scratch;
    return rm_fail(RM_ERR_UNSUPPORTED, "this build has no Zstandard; configure it with -DRESMGR_PACK=ON");
}

rm_result rmi_unzstd(rmi_scratch *scratch, rm_bytes stored, void *out, size_t size)
{
    (void)stored;
    (void)out;
    (void)size;
    return rmi_unzstd_start(scratch);
}

rm_result rmi_unzstd_step(rmi_scratch *scratch, rmi_flow *flow)
{
    (void)flow;
    return rmi_unzstd_start(scratch);
}

void rmi_unzstd_end(rmi_scratch *scratch)
{
    (void)scratch;
}
