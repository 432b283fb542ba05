/* Writing a patch's operations. patch_create.c decides which part of the new pack each one covers. */
#ifndef RMI_PIPELINE_PATCH_DELTA_H
#define RMI_PIPELINE_PATCH_DELTA_H

#include "pipeline/patch/patch_job.h"

#define RMI_NO_ENTRY UINT32_MAX

/* Consecutive chunks of one file of the new pack, none of which the old pack has. */
typedef struct rmi_changed_run {
    uint32_t entry;
    uint32_t old_entry;    /* the file to take the delta from, or RMI_NO_ENTRY */
    const uint8_t *chunks; /* the record of the run's first chunk */
    size_t count;
    uint32_t sizes[RMI_PATCH_MOST_CHUNKS]; /* of each chunk's content */
    uint64_t start;                        /* in the file's content */
    size_t size;
    uint64_t stored_offset; /* in the pack */
    size_t stored_size;
} rmi_changed_run;

rm_result rmi_patch_write_zeros(rmi_patch_job *job, size_t size);
rm_result rmi_patch_write_copy(rmi_patch_job *job, uint64_t old_offset, uint64_t size);
/* Any bytes of the new pack, with no base. */
rm_result rmi_patch_write_bytes(rmi_patch_job *job, const rmi_archive *new_pack, uint64_t offset, uint64_t size);
rm_result rmi_patch_write_run(rmi_patch_job *job, rmi_archive *new_pack, const rmi_changed_run *run);
rm_result rmi_patch_write_index(rmi_patch_job *job, const rmi_archive *new_pack);

/* The record of an entry's first chunk. The entry must have been checked by rmi_patch_read_content. */
const uint8_t *rmi_patch_first_chunk(const rmi_archive *pack, uint32_t entry);

#endif
