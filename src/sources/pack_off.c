/* Stands in for the pack reader and writer in a build without their libraries. */
#include "sources/archive.h"

#include <resmgr/pack.h>

static rm_result refuse(rmi_archive *archive)
{
    (void)archive;
    return rm_fail(RM_ERR_UNSUPPORTED, "this build has no packs; configure it with -DRESMGR_PACK=ON");
}

const rmi_archive_format rmi_pack_format = {.name = "pack", .load = refuse};

rm_result rm_pack_build(const char *path, const rm_pack_desc *desc, rm_pack_progress *totals)
{
    (void)path;
    (void)desc;
    if (totals)
        *totals = (rm_pack_progress){0};
    return refuse(NULL);
}
