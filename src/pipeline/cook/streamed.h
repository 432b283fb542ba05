/* Lets a cooked mount read a part of an output for the cost of that part, as a texture's move between levels needs.
 *
 * Finding a result in the cache reads and hashes the source, the inputs and the whole result. So once an output has
 * been read only in part, a plain copy of it goes to the cache's folder. Later opens read from that copy, for as long
 * as the source, its rule, its inputs and the copy keep their stamps. None of this outlasts the mount but the copy,
 * which the next mount checks before it uses it. Any thread may call these. */
#ifndef RMI_PIPELINE_COOK_STREAMED_H
#define RMI_PIPELINE_COOK_STREAMED_H

#include "pipeline/cook/cooking.h"

typedef struct rmi_stamped_input {
    rmi_input_kind kind;
    char *name;
    uint64_t stamp; /* 0 if it is missing */
} rmi_stamped_input;

/* The state of the files that an output was made from, before they were read. It owns its inputs. */
typedef struct rmi_output_origin {
    uint64_t id;    /* of the output's name */
    uint64_t stamp; /* of the source and its rule */
    bool reliable;  /* the output is the same for as long as the stamps are */
    RMI_ARRAY(rmi_stamped_input) inputs;
} rmi_output_origin;

/* An output of a cooked mount. It owns its parts. */
typedef struct rmi_cooked_output {
    rmi_encoded encoded; /* with a copy, it has only its size and format */
    rmi_output_origin origin;
    bool has_copy;
    rmi_file copy;
} rmi_cooked_output;

/* Set cooking, initialise the mutex, and zero the rest. */
typedef struct rmi_streamed_outputs {
    rmi_cooking *cooking;
    rmi_mutex mutex; /* guards by_id and its values */
    rmi_map by_id;
} rmi_streamed_outputs;

/* Call these before the source, and each input, is read. modified is in seconds since 1970. */
rmi_output_origin rmi_origin_start(const rmi_cooking *cooking, const char *name, uint64_t stamp, int64_t modified);
void rmi_origin_add(const rmi_cooking *cooking, rmi_output_origin *origin, rmi_input_kind kind, const char *name);

void rmi_cooked_output_free(const rm_allocator *allocator, rmi_cooked_output *output);

/* Makes the copy of an output that is one stored run of bytes, and may take over its origin and format. A failure only
 * leaves it without one. It may change the last error. */
void rmi_streamed_add(rmi_streamed_outputs *streamed, rmi_cooked_output *output);
/* Opens the copy of the output that output->origin names, if there is one that is up to date. */
bool rmi_streamed_open(rmi_streamed_outputs *streamed, rmi_cooked_output *output);
/* It destroys the mutex too. */
void rmi_streamed_free(rmi_streamed_outputs *streamed, const rm_allocator *allocator);

#endif
