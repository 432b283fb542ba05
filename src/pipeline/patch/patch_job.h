/* What creating and applying a patch share: the old pack, the buffers, and the output. */
#ifndef RMI_PIPELINE_PATCH_JOB_H
#define RMI_PIPELINE_PATCH_JOB_H

#include "pipeline/patch/patch_format.h"
#include "sources/pack/pack_index.h"

#include <resmgr/patch.h>

#define RMI_PATCH_BLOCK ((size_t)256 << 10) /* for copying and hashing files */

/* It is reused from one operation to the next, and never shrinks. */
typedef struct rmi_patch_buffer {
    uint8_t *bytes;
    size_t capacity;
} rmi_patch_buffer;

/* It lives on the stack, for the hasher's alignment. */
typedef struct rmi_patch_job {
    rmi_hasher hasher; /* of all that has been written */
    rm_patch_desc desc;
    rm_manager *rm; /* a private one, which the pack reader needs */
    rm_allocator allocator;
    rmi_archive *old_pack;
    rmi_patch_buffer base, piece, frame, block;

    bool has_output;
    rmi_output output;
    uint64_t written; /* including what is still in `pending` */
    rmi_patch_buffer pending;
    size_t pending_size;

    /* patch_codecs.c makes these when it first needs them. */
    rmi_patch_buffer lz4_state;
    void *compressor, *decompressor;
} rmi_patch_job;

/* Whatever it returns, rmi_patch_job_end must follow. */
rm_result rmi_patch_job_begin(rmi_patch_job *job, const char *old_pack, const rm_patch_desc *desc);
/* Commits the output if result is RM_OK, and otherwise removes it. Returns the final result, with its message. */
rm_result rmi_patch_job_end(rmi_patch_job *job, rm_result result);
/* RM_ERR_CANCELLED if the host says to stop. */
rm_result rmi_patch_report(const rmi_patch_job *job, uint64_t done, uint64_t total);
/* At least size bytes, whose old contents are lost. NULL without memory. */
uint8_t *rmi_patch_reserve(rmi_patch_job *job, rmi_patch_buffer *buffer, size_t size);

/* ---- Reading packs. A failure's message names the pack ---- */

rm_result rmi_patch_open_pack(rmi_patch_job *job, const char *path, rmi_archive **pack);
/* Reads a range of the pack's own bytes into a buffer. */
rm_result rmi_patch_read_stored(rmi_patch_job *job, const rmi_archive *pack, uint64_t offset, size_t size,
                                rmi_patch_buffer *into);
/* Reads a range of one file's content into a buffer. With a size of 0, it only checks the entry and describes it. */
rm_result rmi_patch_read_content(rmi_patch_job *job, rmi_archive *pack, uint32_t number, uint64_t offset, size_t size,
                                 rmi_patch_buffer *into, rm_archive_entry *entry);
/* The hash of a pack's header. Through the checksum of the index, it depends on every file. */
rm_result rmi_patch_pack_id(rmi_patch_job *job, const rmi_archive *pack, uint64_t *id);

/* ---- Writing ---- */

/* RM_ERR_EXISTS if the output would replace this input. */
rm_result rmi_patch_protect(const char *input, const char *output);
rm_result rmi_patch_open_output(rmi_patch_job *job, const char *path);
rm_result rmi_patch_write(rmi_patch_job *job, const void *data, size_t size);

#endif
