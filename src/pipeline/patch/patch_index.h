/* The relative form of a pack's index. One changed file moves every later offset, and one added file renumbers every
 * key, so a delta between two indexes as they are stored would be about as large as an index. In the relative form each
 * such number counts from the record before, and the keys can be left out. */
#ifndef RMI_PIPELINE_PATCH_INDEX_H
#define RMI_PIPELINE_PATCH_INDEX_H

#include "pipeline/patch/patch_job.h"

/* A copy of an index, to be changed in place. Any bytes are safe, since a patch may have been crafted. */
typedef struct rmi_index_copy {
    uint8_t *bytes;
    uint32_t entry_count, chunk_count, strings_size;
} rmi_index_copy;

uint64_t rmi_index_copy_size(const rmi_index_copy *index);
uint8_t *rmi_index_copy_keys(const rmi_index_copy *index);
/* Copies a pack's index into a buffer. */
rm_result rmi_index_copy_of(rmi_patch_job *job, const rmi_archive *pack, rmi_patch_buffer *into, rmi_index_copy *index);

/* Each undoes the other. */
void rmi_index_copy_make_relative(const rmi_index_copy *index);
void rmi_index_copy_make_absolute(const rmi_index_copy *index);
/* Fills in the keys from the names, in an index that is not relative. */
void rmi_index_copy_derive_keys(const rmi_index_copy *index);

#endif
