/* Registered types: their descriptions, statistics, slots and LRU lists. */
#ifndef RMI_STORE_TYPE_H
#define RMI_STORE_TYPE_H

#include "store/store.h"

#define RMI_MAX_UNLOADERS 8

typedef struct rmi_unloader {
    void (*unload)(void *data, void *user);
    void *user;
    bool main_thread;
} rmi_unloader;

struct rmi_type {
    rm_type id;
    rm_type_desc desc; /* with a copy of the name, and the allocators filled in; only budget and keep_ms ever change */
    bool own_allocator, own_unique_allocator;
    bool has_dependencies; /* one of its resources has had some */
    const void *loading_placeholder, *failed_placeholder;
    rmi_slot_list lru[RMI_LRU_LISTS];
    rmi_link finalized; /* its versions that have been finalized, and not yet disposed of */
    rm_stats stats;
    rmi_unloader unloaders[RMI_MAX_UNLOADERS]; /* folded data keeps only an index into these */
    uint8_t unloader_count;
    rmi_holder_scan holder_scan;
    rmi_slot_pool pool;
};

/* 0, with the last error set, if the description is refused. */
rm_type rmi_type_add(rmi_store *store, const rm_type_desc *desc);
/* 0 if there is none. Needs no lock, and sets no error. */
rm_type rmi_type_find(rmi_store *store, const char *name);

/* NULL for a type that doesn't exist. Needs no lock. */
static inline rmi_type *rmi_type_at(rmi_store *store, rm_type type)
{
    return type <= RM_MAX_TYPES ? rmi_atomic_load_acquire(&store->types[type]) : NULL;
}

/* The same, but NULL sets the last error. */
rmi_type *rmi_type_check(rmi_store *store, rm_type type);
/* Whether a type is `base` or derives from it. Needs no lock. */
bool rmi_type_is(rmi_store *store, rm_type type, rm_type base);

/* Where rm_load_alloc takes a resource's memory from. */
static inline const rm_allocator *rmi_type_allocator(const rmi_type *type, bool unique)
{
    return unique ? &type->desc.unique_allocator : &type->desc.allocator;
}

/* Each changes one figure, both in a type's statistics and in the totals. */
#define RMI_COUNT(store, type, figure, amount) ((type)->stats.figure += (amount), (store)->stats.figure += (amount))
#define RMI_UNCOUNT(store, type, figure, amount) ((type)->stats.figure -= (amount), (store)->stats.figure -= (amount))

#endif
