/* What a cooked mount has learned of its names: which outputs each source file had when it was last cooked. Any thread
 * may call these. */
#ifndef RMI_PIPELINE_NAME_TABLE_H
#define RMI_PIPELINE_NAME_TABLE_H

#include "base/map.h"
#include "base/os/thread.h"
#include "pipeline/cook/records.h"

/* It lives as long as the table. name never changes, and the table's mutex guards the rest. */
typedef struct rmi_cooked_name {
    char *name;
    /* As a source file. */
    uint64_t changes;
    bool cooked;
    uint64_t cooked_stamp;
    RMI_ARRAY(struct rmi_cooked_name *) outputs;
    /* As an output. */
    struct rmi_cooked_name *producer;
    uint64_t size;
} rmi_cooked_name;

typedef struct rmi_name_table {
    rm_allocator allocator;
    rmi_mutex mutex;
    rmi_map by_id;
} rmi_name_table;

void rmi_name_table_init(rmi_name_table *table, const rm_allocator *allocator);
void rmi_name_table_free(rmi_name_table *table);
/* Finds or adds a name, in any letter case. NULL without memory. */
rmi_cooked_name *rmi_name_table_add(rmi_name_table *table, const char *name);

/* Counts the changes to a source file and its inputs. */
void rmi_name_table_note_change(rmi_name_table *table, rmi_cooked_name *source);
uint64_t rmi_name_table_changes(rmi_name_table *table, const rmi_cooked_name *source);

/* Notes a source file's outputs, and stores the index of the one called wanted in *found, if there is one. */
rm_result rmi_name_table_set_outputs(rmi_name_table *table, rmi_cooked_name *source, uint64_t stamp,
                                     const rmi_cook_result *result, const char *wanted, size_t *found);
/* Whether its outputs were noted under this stamp. */
bool rmi_name_table_is_current(rmi_name_table *table, const rmi_cooked_name *source, uint64_t stamp);
/* The source file that last had this output, or NULL. size may be NULL. */
const rmi_cooked_name *rmi_name_table_producer(rmi_name_table *table, const char *name, uint64_t *size);
/* Visits a source file's outputs, with no lock held, and sets *stopped if a visit returns false. False if it has never
 * been cooked. */
bool rmi_name_table_list_outputs(rmi_name_table *table, const char *source,
                                 bool (*visit)(const char *name, uint64_t size, void *context), void *context,
                                 bool *stopped);

#endif
