/* The job that a cooker gets. It is here, below the types, because their cookers call it. */
#ifndef RMI_COMMON_COOK_JOB_H
#define RMI_COMMON_COOK_JOB_H

#include "base/array.h"

#include <resmgr/cook.h>

#define RMI_EXTENSION_SIZE 32 /* a longer extension counts as none */

typedef struct rmi_cook_output {
    const char *name;   /* as it was emitted, so perhaps relative; NULL for the file's own */
    const char *format; /* NULL for a plain file */
    rm_bytes bytes;
} rmi_cook_output;

struct rm_cook {
    /* Set these, and zero the rest. */
    rm_allocator allocator;
    const char *name;
    rm_bytes bytes;
    bool trusted;
    const char *(*setting)(rm_cook *cook, const char *key);            /* optional */
    rm_result (*read)(rm_cook *cook, const char *name, rm_bytes *out); /* optional; it gets the name as it was given */
    void *context;                                                     /* for those two */

    bool used_name;
    RMI_ARRAY(rmi_cook_output) outputs;
    RMI_ARRAY(rm_bytes) blocks; /* from rm_cook_alloc */
    char extension[RMI_EXTENSION_SIZE];
    rm_result failure; /* of an emit */
};

rm_result rmi_cook_run(rm_cook *cook, rm_cooker cooker, void *user);
/* Frees the outputs too. */
void rmi_cook_free(rm_cook *cook);

void rmi_extension_of(const char *name, char out[RMI_EXTENSION_SIZE]);
/* The canonical name that `name` stands for in the job of a file. NULL stands for that file. */
rm_result rmi_cook_resolve(const char *file, const char *name, char out[RM_MAX_NAME + 1]);

#endif
