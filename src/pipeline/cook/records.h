/* What the cook cache holds: results, and recipes that say what a result depends on. */
#ifndef RMI_PIPELINE_COOK_RECORDS_H
#define RMI_PIPELINE_COOK_RECORDS_H

#include "pipeline/cook/chunks.h"

#include <resmgr/serial.h>

typedef enum rmi_input_kind {
    RMI_INPUT_MOUNTED = 0, /* a name as it was given to rm_cook_read, so perhaps relative */
    RMI_INPUT_DISK,        /* a path, perhaps relative to the rules' folder */
    RMI_INPUT_PROGRAM      /* a command's first word, which may be found through PATH */
} rmi_input_kind;

typedef struct rmi_cook_input {
    rmi_input_kind kind;
    char *name;
    rmi_hash128 hash; /* zero for a file that is missing */
} rmi_cook_input;

/* What went into a job. It owns its inputs. */
typedef struct rmi_recipe {
    rmi_hash128 content, cooker, settings; /* only to say what has changed since */
    bool used_name;
    RMI_ARRAY(rmi_cook_input) inputs;
} rmi_recipe;

/* What came out of a job. It owns its outputs. */
typedef struct rmi_cook_result {
    RMI_ARRAY(rmi_encoded) outputs;
    bool as_is;        /* nothing was emitted, so the one output is the source file */
    uint64_t encoding; /* see rmi_encoding_of */
} rmi_cook_result;

static inline bool rmi_same_hash(rmi_hash128 a, rmi_hash128 b)
{
    return a.low == b.low && a.high == b.high;
}

rm_result rmi_recipe_add(const rm_allocator *allocator, rmi_recipe *recipe, rmi_input_kind kind, const char *name,
                         rmi_hash128 hash);
void rmi_recipe_free(const rm_allocator *allocator, rmi_recipe *recipe);
void rmi_cook_result_free(const rm_allocator *allocator, rmi_cook_result *result);

void rmi_recipe_write(rm_writer *writer, const rmi_recipe *recipe);
/* Writes a result's table. In its record, each output's rmi_cached_bytes follow that. */
void rmi_cook_result_write(rm_writer *writer, const rmi_cook_result *result);
/* Empty for a source file that does not compress, which the cache need not hold a copy of. */
rm_bytes rmi_cached_bytes(const rmi_cook_result *result, const rmi_encoded *output);

/* These fill a zeroed struct. They give false for a damaged record and without memory, and leave it zeroed then. */
bool rmi_recipe_read(const rm_allocator *allocator, rm_bytes record, rmi_recipe *recipe);
bool rmi_cook_result_read(const rm_allocator *allocator, rm_bytes record, rm_bytes source, rmi_cook_result *result);

#endif
