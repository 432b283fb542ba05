/* Stands in for the zip reader in a build without its libraries. */
#include "sources/archive/archive.h"

static rm_result refuse_zip(rmi_archive *archive)
{
    (void)archive;
    return rm_fail(RM_ERR_UNSUPPORTED, "this build reads no zips; configure it with -DRESMGR_ZIP=ON");
}

const rmi_archive_format rmi_zip_format = {.name = "zip", .load_step = refuse_zip};
