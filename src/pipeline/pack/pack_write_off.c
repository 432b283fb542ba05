/* Stands in for the pack writer in a build without packs. */
#include "pipeline/pack/pack_write.h"

rm_result rmi_pack_build_from(const char *path, const rm_source_desc *source, const rm_pack_desc *desc,
                              rm_pack_progress *totals)
{
    (void)path;
    (void)source;
    (void)desc;
    if (totals)
        *totals = (rm_pack_progress){0};
    return rm_fail(RM_ERR_UNSUPPORTED, "this build has no packs; configure it with -DRESMGR_PACK=ON");
}

rm_result rm_pack_build(const char *path, const rm_pack_desc *desc, rm_pack_progress *totals)
{
    return rmi_pack_build_from(path, NULL, desc, totals);
}
