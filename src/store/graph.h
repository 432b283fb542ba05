/* The dependency graph: versions, and the edges by which they and groups hold resources. holds.h and version.h change
 * it.
 *
 * A version is the data that one load made, with all that it keeps alive. It goes through these states:
 *
 *     draft -> current -> retired -> dead -> freed
 *
 * It dies when its last user goes, and releases its dependencies then. It is freed only after the dead versions that
 * were built on it, so dependants unload first, whichever threads do the work. */
#ifndef RMI_STORE_GRAPH_H
#define RMI_STORE_GRAPH_H

#include "store/record.h"

#include <resmgr/load.h>

/* One allocation from rm_load_alloc. */
typedef struct rmi_data_block {
    struct rmi_data_block *next;
    void *memory;
    size_t size;
} rmi_data_block;

/* What one callback, the loader or finalize, made. */
typedef struct rmi_payload {
    void *data;
    size_t extra_bytes;
    rmi_data_block *blocks;
    size_t block_bytes;
    rmi_unloader unloader;
} rmi_payload;

/* A file's bytes: either in a buffer from the manager's allocator, or in the view of a stream that stays open. */
typedef struct rmi_file_data {
    rm_bytes bytes;
    void *buffer;
    size_t capacity;
    rm_stream *stream;
} rmi_file_data;

/* The file of a resource from rm_load_depend_bytes. Freeing it may call the host, so it goes on the store's
 * dead_embedded when the resource is destroyed, and counts as dying until the scheduler has freed it. */
typedef struct rmi_embedded {
    rmi_link link;
    struct rmi_shared_bytes *memory; /* what the bytes lie in; it holds a reference */
    rm_bytes bytes;
    bool trusted;
    bool is_counted; /* against the budget, by this resource, since its holder doesn't */
} rmi_embedded;

/* What a finalize that has not succeeded yet has made so far. */
typedef struct rmi_finalize_state {
    void *state;
    void (*cancel)(void *state, bool device_lost, void *user);
    void *user;
} rmi_finalize_state;

/* All that a load has made. While a thread runs a step of the load, it may use this without the lock. */
typedef struct rmi_product {
    const rm_allocator *allocator; /* of the payloads' blocks */
    rmi_payload loaded, final;
    rmi_file_data kept;
    rmi_file_data leftover; /* the file that its load had open when it was cancelled */
    rmi_map parts;
    struct rmi_shared_bytes *shared; /* its kept bytes and blocks that embedded dependencies use too */
    rmi_finalize_state unfinished;   /* if it has a cancel, that is called in place of the dispose */
    rmi_edge *last_edge;             /* of its version */
    rmi_version *shows;              /* of an alias or a part: the dependency's version that its data lies in */
    uint64_t downloaded, download_size;
} rmi_product;

#define RMI_UNFOLDED RMI_MAX_UNLOADERS

/* Most loads leave one pointer, one unloader and at most one block. When such a load is complete, its product is folded
 * into `data`, `unloader` and `block_size`, and freed. These never change afterwards, so dependants read them without
 * the lock. On 64-bit systems this is 88 bytes, and one more would cost 16 with most allocators. */
struct rmi_version {
    /* While it is current: in the store's cache.holders if its owner is cached, and the list of the owner's holders if
     * that is lean and held. Later: in the store's `retired`, among the suspects, and in `unused` or `dead`. */
    rmi_link link;
    rmi_resource *owner; /* while it is a draft or current; else NULL */
    union {
        rmi_product *product; /* if `unloader` is RMI_UNFOLDED, as it is in every draft that is not staged */
        void *data;
    };
    rmi_edge *edges;      /* its dependencies, in the order declared */
    rmi_charges *charges; /* what it takes of pools; NULL if nothing */
    size_t bytes;         /* what it adds to the statistics */
    union {
        rmi_observer *observers;            /* while its owner is lean: the owner's */
        uint64_t retired_at;                /* while it is retired: the update that replaced it */
        uint32_t entries[RMI_SEARCH_KINDS]; /* afterwards: as in an rmi_cycle_node */
    };
    union {
        uint32_t visit;     /* while its owner is lean: a hint of where a walk has its visit */
        rm_handle made_for; /* once it has no owner: the resource that owned it */
    };
    uint32_t users;      /* its owner or the retired list, its pins, and its builders */
    uint32_t builders;   /* living versions that were built on it; each also has an edge to its resource */
    uint32_t blockers;   /* dead versions that were built on it, and are not freed yet */
    uint32_t block_size; /* if it is folded, and its data is a block from rm_load_alloc; else 0 */
    uint16_t type;
    uint8_t unloader; /* an index into its type's unloaders, or RMI_UNFOLDED */
    bool unique : 1;
    bool was_shown : 1;
    bool lost : 1;             /* with its device */
    bool withdrawn : 1;        /* it is lost, and its lean owner had no memory to let go of it; see compact.h */
    bool shows_first_edge : 1; /* it is folded, and its data lies in its first dependency */
    bool ends_holder_scan : 1; /* some rmi_holder_scan may point at `link` */
    bool has_finalize : 1;
    rmi_link finalized[]; /* one if its type has a finalize: in the type's list, until it is disposed of */
};

/* The first three are those of rm_depend_kind. */
typedef enum rmi_edge_kind {
    RMI_EDGE_HARD,
    RMI_EDGE_OPTIONAL,
    RMI_EDGE_SOFT,
    RMI_EDGE_STAND_IN,
    RMI_EDGE_GROUP
} rmi_edge_kind;

/* What the store knows of a group, which holds resources from outside the graph. A destroyed group may have too many
 * members to release at once. It is then abandoned, and the review calls release_some until it has left that list. */
typedef struct rmi_root {
    rmi_link abandoned; /* in the store's review.abandoned */
    void (*release_some)(rmi_store *store, struct rmi_root *root, size_t *budget);
} rmi_root;

struct rmi_edge {
    rmi_link link;        /* among its target's holders */
    rmi_resource *target; /* NULL once it holds nothing */
    union {
        rmi_version *from;       /* of a dependency */
        rmi_resource *shown_for; /* of a stand-in */
        rmi_root *root;          /* of a group's member */
    };
    rmi_edge *next;       /* among the edges of `from` */
    rmi_version *version; /* the target's version that `from` was built on; NULL if there was none */
    uint8_t kind;
    uint8_t declared_kinds; /* a bit for each rm_depend_kind that the loader has declared it as */
    bool settled;           /* `version` is final */
    bool awaited;           /* a parked load waits for the target */
    bool used;              /* the loader has asked for the target's data */
    bool declared;          /* by the loader, since it last started over */
    bool tried;   /* the holder already reloaded with the target's change in view, so don't reload it again at commit */
    bool skipped; /* it is optional and closed a cycle, or is a link that may have, so it counts as soft */
};

/* A folded version with no data, whose one user is its owner. NULL without memory. */
rmi_version *rmi_version_create(rmi_store *store, rmi_resource *owner);
/* The same with an empty product. */
rmi_version *rmi_draft_create(rmi_store *store, rmi_resource *owner);
/* Frees its own memory and its product's, and nothing that they point to. */
void rmi_version_delete(rmi_store *store, rmi_version *version);
/* The bytes of a resource's current data. */
size_t rmi_resource_bytes(const rmi_resource *resource);

/* The resource that owns it, or once did. NULL if that is gone. */
static inline rmi_resource *rmi_version_resource(rmi_store *store, const rmi_version *version)
{
    return version->owner ? version->owner : rmi_resource_find(store, version->made_for);
}

/* NULL if it is folded. */
static inline rmi_product *rmi_product_of(const rmi_version *version)
{
    return version->unloader == RMI_UNFOLDED ? version->product : NULL;
}

static inline void *rmi_version_data(const rmi_version *version)
{
    const rmi_product *product = rmi_product_of(version);
    if (!product)
        return version->data;
    return product->final.data ? product->final.data : product->loaded.data;
}

/* Of an alias or a part: the dependency's version that its data lies in. Else NULL. */
static inline rmi_version *rmi_version_shows(const rmi_version *version)
{
    RMI_ASSERT(version->edges || !version->shows_first_edge);
    if (version->shows_first_edge)
        return version->edges->version;
    return rmi_product_of(version) ? version->product->shows : NULL;
}

/* Whether it has yet to be disposed of. */
static inline bool rmi_version_is_finalized(const rmi_version *version)
{
    return version->has_finalize && version->finalized->next;
}

/* Whether only the main thread may unload it. */
static inline bool rmi_unloads_on_main_thread(rmi_store *store, const rmi_version *version)
{
    return rmi_product_of(version) ? version->product->loaded.unloader.main_thread
                                   : rmi_type_at(store, version->type)->unloaders[version->unloader].main_thread;
}

/* The version that a resource shows. NULL if it is not ready, or is compact. */
static inline rmi_version *rmi_current_of(const rmi_resource *resource)
{
    rmi_version *lean = rmi_lean_version(resource);
    if (lean)
        return lean->withdrawn ? NULL : lean;
    return rmi_links_if_any(resource) ? rmi_links_of(resource)->current : NULL;
}

/* The list of the edges that lead to a resource which is held or has links. Changing its form moves the list. */
static inline rmi_link *rmi_holders_of(const rmi_resource *resource)
{
    return rmi_lean_version(resource) ? &rmi_lean_version(resource)->link : &rmi_links_of(resource)->holders;
}

/* Goes through the edges that lead to any resource. The body may not remove `link`, or expand the resource. */
#define RMI_EACH_HOLDER(link, resource)                                                                                \
    for (rmi_link *link = rmi_holds_on(resource) ? rmi_holders_of(resource)->next : NULL;                              \
         (link) && (link) != rmi_holders_of(resource); (link) = (link)->next)

/* Whether something outside the graph uses it: a pin, or the retired list. */
static inline bool rmi_version_is_pinned(const rmi_version *version)
{
    return version->users > version->builders + (version->owner != NULL);
}

static inline bool rmi_edge_is_dependency(const rmi_edge *edge)
{
    return edge->kind <= RMI_EDGE_SOFT;
}

/* Whether its holder's load waits for the target. */
static inline bool rmi_edge_binds(const rmi_edge *edge)
{
    return edge->kind <= RMI_EDGE_OPTIONAL && !edge->skipped && edge->target;
}

/* A LINK and an INPUT are hard edges that were declared in no other kind. */
static inline bool rmi_edge_is_only(const rmi_edge *edge, rm_depend_kind kind)
{
    return edge->declared_kinds == 1u << kind;
}

/* Whether its holder reloads when the target does. A LINK has a version only while its holder's load uses the data. */
static inline bool rmi_edge_follows(const rmi_edge *edge)
{
    return rmi_edge_binds(edge) && (edge->version || !rmi_edge_is_only(edge, RM_DEPEND_LINK));
}

/* Whether it belongs to a group that has been destroyed. */
static inline bool rmi_edge_is_abandoned(const rmi_edge *edge)
{
    return edge->kind == RMI_EDGE_GROUP && edge->root->abandoned.next;
}

/* The resource that an edge starts from. NULL for the edge of a group, or of a version that has no owner any more. */
static inline rmi_resource *rmi_edge_holder(const rmi_edge *edge)
{
    if (edge->kind == RMI_EDGE_GROUP)
        return NULL;
    return edge->kind == RMI_EDGE_STAND_IN ? edge->shown_for : edge->from->owner;
}

/* Whether a dependency's edge belongs to what its holder is loading now. */
static inline bool rmi_edge_is_from_draft(const rmi_edge *edge)
{
    const rmi_resource_links *links = edge->from->owner ? rmi_links_if_any(edge->from->owner) : NULL;
    return links && links->draft == edge->from;
}

/* The version that a loading screen follows: the draft of a pending resource, else the current one. May be NULL.
 * Data that a failed reload has left is not followed, since its dependencies may have come to depend on it in turn. */
static inline const rmi_version *rmi_awaited_version(rmi_resource *resource)
{
    const rmi_resource_links *links = rmi_links_if_any(resource);
    if (!links)
        return rmi_current_of(resource);
    if (rmi_resource_status(resource) == RM_PENDING)
        return links->draft;
    return links->reload_failed ? NULL : links->current;
}

#endif
