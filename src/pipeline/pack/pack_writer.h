/* The parts of the pack writer. Its inputs are split into jobs. Any thread may encode a job, and the calling thread
 * appends the results in order. */
#ifndef RMI_PIPELINE_PACK_WRITER_H
#define RMI_PIPELINE_PACK_WRITER_H

#include "base/array.h"
#include "base/map.h"
#include "pipeline/cook/cooking.h"
#include "pipeline/inputs.h"
#include "sources/archive/archive.h"
#include "sources/pack/pack_format.h"

#include <resmgr/pack.h>
#include <resmgr/source.h>

#define RMI_PACK_JOB_SIZE ((size_t)8 * RMI_PACK_CHUNK_SIZE) /* a larger file is split into jobs of this size */

/* ---- pack_inputs.c: which files, in which order ---- */

typedef struct rmi_pack_input {
    char *name;
    uint64_t size;
    size_t rank; /* its index in rm_pack_desc.order, or SIZE_MAX */
    bool cooked; /* it goes to a cooker, and so is never split */
} rmi_pack_input;

typedef struct rmi_pack_inputs {
    rm_manager *rm; /* a private one, so that a pack holds exactly what mounting the folder would show */
    rmi_input_log log;
    const rm_pack_desc *desc;
    rmi_input_rules shipping;
    rmi_rules rules;
    rm_cooker_desc default_cooker; /* from rm_pack_desc.cooker */
    rmi_cooking cooking;
    RMI_ARRAY(rmi_pack_input) files;
    uint64_t total_size;
    size_t left_out; /* files with private names */
} rmi_pack_inputs;

/* source may be NULL, and path is the pack's own. Close the inputs even if this fails. */
rm_result rmi_pack_inputs_open(rmi_pack_inputs *inputs, const rm_allocator *allocator, const rm_pack_desc *desc,
                               const rm_source_desc *source, const char *path);
void rmi_pack_inputs_close(rmi_pack_inputs *inputs, const rm_allocator *allocator);
/* What the rules say of a file, with the default cooker where they choose none. */
rm_result rmi_pack_rule(const rmi_pack_inputs *inputs, const rmi_pack_input *file, rmi_rule *rule);

/* ---- pack_encode.c: reading, cooking and compressing ---- */

/* A whole file, or a run of whole chunks of a large one. */
typedef struct rmi_pack_job {
    const rmi_pack_input *file;
    uint64_t offset;
    size_t size;

    rmi_cook_result result; /* for a split file, one output with this job's part */
    rmi_cook_report report;
    const char *cooker;    /* its name, if one ran */
    rmi_hash128 file_hash; /* from a split file's first job, which reads all of it for that */
    /* A split file is read twice: whole by its first job, for its hash, and in parts by all its jobs. If it has not
     * changed in between, chaining the jobs' checksums gives the chain that the first job computed. */
    uint64_t checksum, expected_chain;
    const char *wrong_content; /* from a file's first job: what rmi_wrong_content made of it */
    bool surely_wrong;         /* it is a Git LFS pointer, or the cooker refused it */
} rmi_pack_job;

static inline uint64_t rmi_pack_chain(uint64_t chain, uint64_t checksum)
{
    return rmi_mix(chain ^ checksum);
}

/* What one thread encodes with. */
typedef struct rmi_pack_encoder {
    rmi_pack_inputs *inputs;
    rm_allocator job_allocator; /* for all that a job holds; it may wait for the budget */
    rmi_compressor compressor;
} rmi_pack_encoder;

rm_result rmi_pack_encode(rmi_pack_encoder *encoder, rmi_pack_job *job);
/* Fails with the error for a file that changed while it was being read. */
rm_result rmi_pack_fail_changed(void);

/* ---- pack_output.c: the file and its index ---- */

/* Identifies a stored content, so that equal files can share their chunks. */
typedef struct rmi_pack_content {
    rmi_hash128 hash;
    uint64_t size;
    uint32_t head; /* these two as in rmi_encoded */
    bool uneven;
} rmi_pack_content;

typedef struct rmi_pack_written {
    rmi_pack_content content;
    const char *source; /* the name of the file that it came from */
    uint64_t id;
    uint32_t first_chunk, name, cooked;
} rmi_pack_written;

typedef struct rmi_pack_output {
    const rm_allocator *allocator;
    rmi_output file;
    rm_pack_progress progress; /* its pack_bytes is where the next write goes */
    RMI_ARRAY(rmi_pack_written) entries;
    RMI_ARRAY(uint8_t) chunk_table;
    RMI_ARRAY(char) strings;
    /* Both give an entry's index plus 1. */
    rmi_map by_hash;                /* the first entry with each content */
    rmi_map by_id;                  /* and with each name */
    uint32_t last_format;           /* the string that the latest cooked file used */
    uint32_t version;               /* the lowest that can express the entries */
    bool sharing;                   /* the current file is stored already */
    bool reusing;                   /* and all its jobs so far came from the cache */
    uint64_t expected_chain, chain; /* of the current file; see rmi_pack_job */
} rmi_pack_output;

/* If it succeeds, close must follow. */
rm_result rmi_pack_output_open(rmi_pack_output *output, const rm_allocator *allocator, const char *path,
                               const rmi_pack_inputs *inputs);
/* Jobs must be appended in order. */
rm_result rmi_pack_output_append(rmi_pack_output *output, const rmi_pack_job *job);
/* Given RM_OK, it writes the index and puts the file in place; else it removes the file. Returns the outcome. */
rm_result rmi_pack_output_close(rmi_pack_output *output, rm_result result);

#endif
