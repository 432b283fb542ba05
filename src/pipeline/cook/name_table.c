/* Keeps a cooked mount's names, each with its outputs and its producer. */
#include "pipeline/cook/name_table.h"

#include "base/text.h"
#include "common/cook_job.h"

void rmi_name_table_init(rmi_name_table *table, const rm_allocator *allocator)
{
    *table = (rmi_name_table){.allocator = *allocator};
    rmi_mutex_init(&table->mutex);
}

static void free_cooked_name(const rm_allocator *allocator, rmi_cooked_name *entry)
{
    if (!entry)
        return;
    rmi_free_string(allocator, entry->name);
    RMI_ARRAY_FREE(allocator, &entry->outputs);
    RMI_DELETE(allocator, entry);
}

void rmi_name_table_free(rmi_name_table *table)
{
    for (size_t i = 0; i < table->by_id.capacity; i++)
        free_cooked_name(&table->allocator, table->by_id.entries[i].value);
    rmi_map_free(&table->allocator, &table->by_id);
    rmi_mutex_destroy(&table->mutex);
}

/* Stores the key that the name has, or would get: its id or, where another name has that, the next free number. */
static rmi_cooked_name *look_up_cooked_name(const rmi_name_table *table, const char *name, uint64_t *key)
{
    RMI_ASSERT_LOCKED(&table->mutex);
    rmi_cooked_name *entry;
    *key = rm_hash_name(name);
    while ((entry = rmi_map_get(&table->by_id, *key)) != NULL && rmi_compare_folded(entry->name, name) != 0)
        ++*key;
    return entry;
}

static rmi_cooked_name *add_locked(rmi_name_table *table, const char *name)
{
    uint64_t key;
    rmi_cooked_name *entry = look_up_cooked_name(table, name, &key);
    if (entry)
        return entry;
    entry = RMI_NEW(&table->allocator, rmi_cooked_name);
    if (entry)
        entry->name = rmi_copy_string(&table->allocator, name);
    if (entry && entry->name && rmi_map_put(&table->allocator, &table->by_id, key, entry))
        return entry;
    free_cooked_name(&table->allocator, entry);
    return NULL;
}

rmi_cooked_name *rmi_name_table_add(rmi_name_table *table, const char *name)
{
    rmi_lock(&table->mutex);
    rmi_cooked_name *entry = add_locked(table, name);
    rmi_unlock(&table->mutex);
    return entry;
}

void rmi_name_table_note_change(rmi_name_table *table, rmi_cooked_name *source)
{
    rmi_lock(&table->mutex);
    source->changes++;
    rmi_unlock(&table->mutex);
}

uint64_t rmi_name_table_changes(rmi_name_table *table, const rmi_cooked_name *source)
{
    rmi_lock(&table->mutex);
    uint64_t changes = source->changes;
    rmi_unlock(&table->mutex);
    return changes;
}

rm_result rmi_name_table_set_outputs(rmi_name_table *table, rmi_cooked_name *source, uint64_t stamp,
                                     const rmi_cook_result *result, const char *wanted, size_t *found)
{
    rmi_lock(&table->mutex);
    while (source->outputs.count > 0) {
        rmi_cooked_name *old = source->outputs.items[--source->outputs.count];
        old->producer = old->producer == source ? NULL : old->producer;
    }
    bool complete = true;
    for (size_t i = 0; complete && i < result->outputs.count; i++) {
        char name[RM_MAX_NAME + 1];
        rmi_cooked_name *output = rmi_cook_resolve(source->name, result->outputs.items[i].name, name) == RM_OK
                                      ? add_locked(table, name)
                                      : NULL;
        complete = output && RMI_PUSH(&table->allocator, &source->outputs, output);
        if (!complete)
            break;
        output->producer = source;
        output->size = result->outputs.items[i].size;
        if (rmi_compare_folded(name, wanted) == 0)
            *found = i;
    }
    source->cooked = complete;
    source->cooked_stamp = stamp;
    rmi_unlock(&table->mutex);
    return complete ? RM_OK : rm_last_result();
}

bool rmi_name_table_is_current(rmi_name_table *table, const rmi_cooked_name *source, uint64_t stamp)
{
    rmi_lock(&table->mutex);
    bool current = source->cooked && source->cooked_stamp == stamp;
    rmi_unlock(&table->mutex);
    return current;
}

const rmi_cooked_name *rmi_name_table_producer(rmi_name_table *table, const char *name, uint64_t *size)
{
    uint64_t key;
    rmi_lock(&table->mutex);
    const rmi_cooked_name *entry = look_up_cooked_name(table, name, &key), *producer = entry ? entry->producer : NULL;
    if (producer && size)
        *size = entry->size;
    rmi_unlock(&table->mutex);
    return producer;
}

bool rmi_name_table_list_outputs(rmi_name_table *table, const char *source,
                                 bool (*visit)(const char *name, uint64_t size, void *context), void *context,
                                 bool *stopped)
{
    uint64_t key;
    rmi_lock(&table->mutex);
    const rmi_cooked_name *entry = look_up_cooked_name(table, source, &key);
    bool cooked = entry && entry->cooked;
    for (size_t i = 0; cooked && !*stopped && i < entry->outputs.count; i++) {
        const char *name = entry->outputs.items[i]->name;
        uint64_t size = entry->outputs.items[i]->size;
        rmi_unlock(&table->mutex);
        *stopped = !visit(name, size, context);
        rmi_lock(&table->mutex);
    }
    rmi_unlock(&table->mutex);
    return cooked;
}
