/* Inputs: the names that a load read, found or not, and why it failed if it did. They say when to load it again.
 *
 * A failure holds nothing, yet it must be retried when any file changes that it or its dependencies were made from,
 * however deep. So sets of inputs include each other, and form a graph without cycles:
 *
 * - A failure includes its cause: the failure of a hard dependency, or the cycle that it is on.
 * - It includes the *watch* of each dependency that may be to blame. A watch is a set that stands for all that
 *   a resource was made from. It is empty while the resource lives, since a change then reaches it by reloading that
 *   resource. When the resource goes, its watch takes over its inputs, and includes the watches of its dependencies.
 *
 * - A resource includes the watch of each RM_DEPEND_INPUT, since it has let go of those.
 *
 * So a failure costs what it uses directly, and any number of failures share one record of a large dependency. Every
 * function needs the store's lock. */
#ifndef RMI_STORE_INPUTS_H
#define RMI_STORE_INPUTS_H

#include "store/record.h"

/* Says that one set of inputs includes another. */
typedef struct rmi_inclusion {
    rmi_link link; /* in the inner set's included_by */
    struct rmi_inclusion *next;
    rmi_inputs *outer, *inner;
} rmi_inclusion;

typedef struct rmi_failure {
    rm_result result;    /* RM_OK if the load succeeded */
    char *text;          /* its own piece of the message */
    char *missing_name;  /* if a file was missing: its name, for the hint that is added when the message is read */
    rmi_inclusion cause; /* its inner is NULL if there is none */
    rmi_inputs *root;    /* the end of the chain of causes; NULL if it has no cause */
    rmi_map cycle;       /* a cycle's: the index hashes of its members, and of their hard dependencies */
} rmi_failure;

struct rmi_inputs {
    size_t users;     /* its load or resource, and the sets that include it */
    rm_handle handle; /* whose it is, or was; null for a cycle and for a watch */
    bool stale;       /* something in it has changed, so trying again may give another result */
    rmi_input *first;
    rmi_inclusion *includes; /* besides the cause */
    rmi_link included_by;
    rmi_resource_links *watched; /* a watch's resource, while that lives */
    /* For a load's inputs, when the load ended. A watch has the least of those that include it, and may itself include
     * only what ended earlier, which keeps the graph free of cycles. */
    uint64_t order;
    rmi_link work; /* among the unused, or among the watches that are taking over */
    /* For the scheduler's walk from what has changed to all that includes it. */
    uint64_t round;
    rmi_inputs *next_stale;
    rmi_failure failure;
};

/* What a load read, for rmi_inputs_add. The name is copied. */
typedef struct rmi_read {
    const char *name;
    rm_id id; /* for a virtual name, its rmi_choice_id */
    rm_type virtual_type;
    rmi_origin origin;
    bool pending;
} rmi_read;

/* ---- inputs.c ---- */

/* An empty set with one user. NULL without memory. */
rmi_inputs *rmi_inputs_create(rmi_store *store, rm_handle owner);
/* NULL is ignored. If that frees a large graph, the rest of it is left to rmi_inputs_free_some. */
void rmi_inputs_release(rmi_store *store, rmi_inputs *inputs);
/* Frees a bounded number of the sets that nothing uses. False if there were none. */
bool rmi_inputs_free_some(rmi_store *store);
/* A name that was read before keeps its first origin. NULL without memory. */
rmi_input *rmi_inputs_add(rmi_store *store, rmi_inputs *inputs, rmi_read read);
/* Adds the names of another set, but not what that includes. False without memory. */
bool rmi_inputs_copy(rmi_store *store, rmi_inputs *inputs, const rmi_inputs *other);
/* False without memory. */
bool rmi_inputs_include(rmi_store *store, rmi_inputs *outer, rmi_inputs *inner);
/* Says that the load has ended. cause may be NULL. */
void rmi_inputs_close(rmi_store *store, rmi_inputs *inputs, rmi_inputs *cause);

/* The inputs of a resource's last load, if that failed or read anything but its own file; else NULL. */
static inline rmi_inputs *rmi_resource_inputs(const rmi_resource *resource)
{
    return rmi_links_if_any(resource) ? rmi_links_of(resource)->inputs : NULL;
}

/* The same, only if that failed; else NULL. */
rmi_inputs *rmi_resource_failure(const rmi_resource *resource);
/* Appends a failure's message. A very long chain of causes loses its middle. */
void rmi_failure_explain(const rmi_inputs *failure, rmi_text *text);
/* A resource's own file. False for one that has none: adopted, embedded, virtual, or a part. */
bool rmi_resource_own_read(const rmi_resource *resource, rmi_read *read);
/* Make a shared resource findable by its file, if it is a variant, and undo that. False without memory. */
bool rmi_variant_track(rmi_store *store, rmi_resource *resource);
void rmi_variant_untrack(rmi_store *store, rmi_resource *resource);

/* ---- watch.c. Without memory these watch less, and set the store's inputs.out_of_memory. ---- */

/* Makes the inputs of a load that has ended include the watch of one of its dependencies. */
void rmi_watch_dependency(rmi_store *store, rmi_inputs *inputs, rmi_resource *dependency);
/* Takes a resource's watch from it, for the caller to release; NULL if it has none. */
rmi_inputs *rmi_watch_detach(rmi_store *store, rmi_resource *resource);
/* For a resource that is about to be hidden or destroyed, and still has its dependencies: a change to its files will no
 * longer find it, so its watch takes them over. */
void rmi_watch_take_over(rmi_store *store, rmi_resource *resource);

#endif
