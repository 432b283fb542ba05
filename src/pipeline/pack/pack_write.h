/* Writing a pack whose files are neither on disk nor in memory. */
#ifndef RMI_PIPELINE_PACK_WRITE_H
#define RMI_PIPELINE_PACK_WRITE_H

#include <resmgr/pack.h>
#include <resmgr/source.h>

/* rm_pack_build with the files of a source too, whatever their names. source may be NULL. The build may fail before it
 * mounts the source, so give that no close callback. */
rm_result rmi_pack_build_from(const char *path, const rm_source_desc *source, const rm_pack_desc *desc,
                              rm_pack_progress *totals);

#endif
