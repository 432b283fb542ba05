/* Stands in for the pack reader in a build without its libraries. */
#include "sources/archive/archive.h"

static rm_result refuse_pack(rmi_archive *archive)
{
    (void)archive;
    return rm_fail(RM_ERR_UNSUPPORTED, "this build reads no packs; configure it with -DRESMGR_PACK=ON");
}

const rmi_archive_format rmi_pack_format = {.name = "pack", .load_step = refuse_pack};
