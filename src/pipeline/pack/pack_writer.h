/* The parts of the pack writer: its inputs are cut into jobs, which any thread encodes, and one appends in order. */
#ifndef RMI_PIPELINE_PACK_WRITER_H
#define RMI_PIPELINE_PACK_WRITER_H

#include "base/array.h"
#include "base/map.h"
#include "pipeline/inputs.h"
#include "sources/archive/archive.h"
#include "sources/pack/pack_format.h"

#include <resmgr/pack.h>
#include <resmgr/source.h>

#define RMI_PACK_CHUNK_SIZE ((uint32_t)256 << 10)
#define RMI_PACK_JOB_SIZE ((size_t)8 * RMI_PACK_CHUNK_SIZE) /* of each job of a file that is split */

/* ---- pack_inputs.c: which files, in which order ---- */

typedef struct rmi_pack_input {
    char *name;
    uint64_t size;
    size_t rank;
} rmi_pack_input;

typedef struct rmi_pack_inputs {
    rm_manager *rm; /* a private one, so that a pack holds exactly what mounting the folder would show */
    rmi_input_rules rules;
    RMI_ARRAY(rmi_pack_input) files;
    uint64_t total_size;
    size_t left_out; /* files with private names */
} rmi_pack_inputs;

/* source may be NULL, and path is the pack's own. Closing follows even after a failure. */
rm_result rmi_pack_inputs_open(rmi_pack_inputs *inputs, const rm_allocator *allocator, const rm_pack_desc *desc,
                               const rm_source_desc *source, const char *path);
void rmi_pack_inputs_close(rmi_pack_inputs *inputs, const rm_allocator *allocator);

/* ---- pack_encode.c: reading, cooking and compressing ---- */

typedef struct rmi_pack_chunk {
    uint64_t checksum;
    uint32_t stored_size, codec;
} rmi_pack_chunk;

/* What makes two files equal. */
typedef struct rmi_pack_content {
    uint64_t hash_low, hash_high;
    uint64_t size;
    uint32_t head;
    const char *cooked;
} rmi_pack_content;

/* A whole file, or a run of whole chunks of a large one. */
typedef struct rmi_pack_job {
    const rmi_pack_input *file;
    uint64_t offset;
    size_t size;

    RMI_ARRAY(rmi_pack_chunk) chunks;
    RMI_ARRAY(uint8_t) stored;
    rmi_pack_content content; /* from a file's first job, which reads all of it for that */
    /* A split file is read twice, and must not change in between: the sums of its jobs, chained, must give the seal
     * that its first job found. */
    uint64_t sum, seal;
    const char *wrong_content; /* from a file's first job: what rmi_wrong_content made of it */
    bool surely_wrong;         /* it is a Git LFS pointer, or the cooker refused it */
} rmi_pack_job;

static inline uint64_t rmi_pack_chain(uint64_t seal, uint64_t sum)
{
    return rmi_mix(seal ^ sum);
}

/* One thread's compressors. Zeroed but for its first four fields, it is ready. */
typedef struct rmi_pack_encoder {
    rm_allocator allocator;     /* for the compressors */
    rm_allocator job_allocator; /* for all that a job holds; it may wait for the budget */
    const rm_pack_desc *desc;
    rm_manager *rm;
    void *lz4, *zstd;
    uint8_t *trial; /* room for one chunk */
} rmi_pack_encoder;

bool rmi_pack_offers_to_cooker(const rm_pack_desc *desc, const rmi_pack_input *file);
rm_result rmi_pack_encode(rmi_pack_encoder *encoder, rmi_pack_job *job);
void rmi_pack_encoder_free(rmi_pack_encoder *encoder);
rm_result rmi_pack_fail_changed(void);

/* ---- pack_output.c: the file and its index ---- */

typedef struct rmi_pack_written {
    rmi_pack_content content;
    uint64_t id;
    uint32_t first_chunk, name, cooked;
} rmi_pack_written;

typedef struct rmi_pack_output {
    const rm_allocator *allocator;
    rmi_output file;
    rm_pack_progress progress;           /* its pack_bytes is where the next write goes */
    RMI_ARRAY(rmi_pack_written) entries; /* reserved at the start, so they never move */
    RMI_ARRAY(uint8_t) chunk_table;
    RMI_ARRAY(char) strings;
    rmi_map by_hash;      /* the first entry with each content */
    uint32_t last_format; /* the string that the latest cooked file used */
    bool sharing;         /* the current file is stored already */
    uint64_t seal, chained;
} rmi_pack_output;

/* If it succeeds, close must follow. */
rm_result rmi_pack_output_open(rmi_pack_output *output, const rm_allocator *allocator, const char *path,
                               const rmi_pack_inputs *inputs);
/* Jobs come in order. */
rm_result rmi_pack_output_append(rmi_pack_output *output, const rmi_pack_job *job);
/* Given RM_OK, it writes the index and puts the file in place; else it removes the file. Returns the outcome. */
rm_result rmi_pack_output_close(rmi_pack_output *output, rm_result result);

#endif
