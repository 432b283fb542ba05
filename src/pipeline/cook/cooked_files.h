/* The state of a cooked mount, and how it finds and cooks the source of a name. */
#ifndef RMI_PIPELINE_COOKED_FILES_H
#define RMI_PIPELINE_COOKED_FILES_H

#include "pipeline/cook/cookers.h"
#include "pipeline/cook/cooking.h"
#include "pipeline/cook/name_table.h"
#include "pipeline/cook/streamed.h"
#include "pipeline/cook/watch.h"

/* Jobs go on using the old rules while new ones come in. */
typedef struct rmi_shared_rules {
    rmi_rules rules;
    size_t users;
} rmi_shared_rules;

typedef struct rmi_cooked_mount {
    rm_allocator allocator;
    rm_manager *sources; /* a private manager, with the folder mounted */
    rmi_cook_desc_copy desc;
    rmi_cooking cooking;
    bool watches;
    rmi_input_watch watch; /* a dependant is an rmi_cooked_name, or this mount for the rules */
    rmi_name_table names;
    rmi_streamed_outputs streamed;

    rmi_mutex mutex; /* guards the rest */
    rmi_shared_rules *rules;
    uint64_t changes; /* that the watch has reported */
    bool surveyed;    /* every file that may have other outputs has been cooked, since the last change */
} rmi_cooked_mount;

/* A file of the folder, and its rule. */
typedef struct rmi_cooked_source {
    rmi_cooked_mount *mount;
    char name[RM_MAX_NAME + 1];
    rmi_cooked_name *entry;
    const rmi_rules *rules;
    rmi_rule rule;
    uint64_t size, stamp;
    int64_t modified; /* seconds since 1970 */
} rmi_cooked_source;

rmi_shared_rules *rmi_cooked_acquire_rules(rmi_cooked_mount *m);
/* NULL is ignored. */
void rmi_cooked_release_rules(rmi_cooked_mount *m, rmi_shared_rules *shared);
/* Reads the rules file. If that fails, the old rules stay. */
rm_result rmi_cooked_load_rules(rmi_cooked_mount *m);

/* Whether a pack would leave the file out, whatever the rules. */
bool rmi_cooked_is_hidden(const rmi_cooked_mount *m, const char *name);
/* It cooks nothing, and starts to watch the name. RM_ERR_NOT_FOUND also for a file that the rules skip. */
rm_result rmi_cooked_find_source(rmi_cooked_mount *m, const rmi_shared_rules *shared, const char *name,
                                 rmi_cooked_source *file);
/* Cooks a file, and takes its output of that name: RM_ERR_NOT_FOUND if there is none. *output starts zeroed, and is
 * so after a failure. */
rm_result rmi_cooked_take_output(rmi_cooked_source *file, const char *name, rmi_cooked_output *output);
/* The same for an output that is not named as its source is. It finds that source, and fills in *file. */
rm_result rmi_cooked_find_output(rmi_cooked_mount *m, const rmi_shared_rules *shared, const char *name,
                                 rmi_cooked_source *file, rmi_cooked_output *output);

#endif
