/* Stands in for the pack writer in a build without packs. */
#include <resmgr/pack.h>

rm_result rm_pack_build(const char *path, const rm_pack_desc *desc, rm_pack_progress *totals)
{
    (void)path;
    (void)desc;
    if (totals)
        *totals = (rm_pack_progress){0};
    return rm_fail(RM_ERR_UNSUPPORTED, "this build has no packs; configure it with -DRESMGR_PACK=ON");
}
