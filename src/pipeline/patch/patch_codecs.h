/* A patch's two uses of compression: deltas, and making a pack's chunks again from their content. */
#ifndef RMI_PIPELINE_PATCH_CODECS_H
#define RMI_PIPELINE_PATCH_CODECS_H

#include "pipeline/patch/patch_job.h"

/* Compresses data into job->frame, as a Zstandard frame that has `base` as its prefix. base may be empty. */
rm_result rmi_patch_make_delta(rmi_patch_job *job, rm_bytes base, rm_bytes data, rm_bytes *frame);
/* The reverse, into job->piece. RM_ERR_CORRUPT, with no message, unless that gives exactly size bytes. */
rm_result rmi_patch_undo_delta(rmi_patch_job *job, rm_bytes base, rm_bytes frame, size_t size);

/* The stored form of a chunk with one of the pack's codecs, as the pack writer makes it. It is in job->block, or is
 * `content` itself. It is empty if the codec cannot shrink the content. */
rm_result rmi_patch_encode_chunk(rmi_patch_job *job, uint32_t codec, rm_bytes content, rm_bytes *stored);

/* Each as 10000 * major + 100 * minor + release. */
uint32_t rmi_patch_lz4_version(void);
uint32_t rmi_patch_zstd_version(void);

#endif
