/* What a resource is made of, and the functions that only read it.
 *
 *     handle --> slot (rmi_resource)   32 bytes: the state word, and what rm_get returns
 *                key                   48 bytes: its name              these three never move, and are found by index
 *                record                48 bytes: its file, and its place in the cache
 *                 |
 *                links <-------------- edge <-- a group, a resource that shows it as a stand-in,
 *                 |  \      holders     ^       or a version that depends on it
 *         current |   \ draft           |
 *                 v    v                | edges
 *                 version --------------+       (of other resources; graph.h has versions and edges)
 *
 * A version is the data that one load made. The host's references are counted in the state word. Every hold that the
 * library itself has on a resource is an edge. A resource with neither is cached, or is cancelled if it is loading.
 *
 * That is the full form. A resource that is ready keeps only what it needs, and compact.h converts between the forms:
 *
 *     full      record --> links --> version   it is loading, has failed, may be in a cycle, or has anything rare
 *     lean      record --> version             it has a finalize, charges, dependencies or holders
 *     compact   record                         its data is one block at most, and nothing is tied to it */
#ifndef RMI_STORE_RECORD_H
#define RMI_STORE_RECORD_H

#include "base/error.h"
#include "store/key.h"
#include "store/type.h"
#include "vfs/vfs.h"

/* The bits of the state word above the references and the generation. Only TOUCHED, UNUSED and the references change
 * without the lock. */
#define RMI_STATUS_SHIFT RMI_USER_SHIFT
#define RMI_STATUS (UINT64_C(0x1f) << RMI_STATUS_SHIFT)
#define RMI_HELD (UINT64_C(1) << 49)     /* an edge leads to it */
#define RMI_OPEN (UINT64_C(1) << 50)     /* it is ready, and may gain its first reference without the lock */
#define RMI_TOUCHED (UINT64_C(1) << 51)  /* it is queued for review through next_touched, so its slot can't be freed */
#define RMI_INTERNED (UINT64_C(1) << 52) /* its hash is an interned id, so a hit by id needs to compare no name */
#define RMI_UNUSED (UINT64_C(1) << 53)   /* it was loaded during a trace, and nobody has asked for its data since */
#define RMI_TYPE_SHIFT 55                /* the rest is its type, or 0 if the slot has no resource */
#define RMI_WANTED (RMI_REFS | RMI_HELD)

_Static_assert(RMI_LAST_RESULT <= RMI_STATUS >> RMI_STATUS_SHIFT, "every rm_result must fit the status bits");
_Static_assert(RMI_STATUS < RMI_HELD, "the status bits must end below the flags");
_Static_assert(RM_MAX_TYPES <= UINT64_MAX >> RMI_TYPE_SHIFT, "every type must fit the state word");

/* A record's flags. */
enum {
    RMI_UNIQUE = 1 << 0,
    RMI_ADOPTED = 1 << 1,
    RMI_INDEXED = 1 << 2,    /* it is in the name index */
    RMI_COUNTED = 1 << 3,    /* it counts as `referenced` in the statistics */
    RMI_OWNS_BLOCK = 1 << 4, /* compact only: its data is a block from rm_load_alloc, whose size is `bytes` */
    RMI_LEAN = 1 << 5,       /* it has `version` in place of `links` */
    RMI_EMBEDDED = 1 << 7,   /* its file is bytes that its holder gave it, and it is not in the name index */
};

/* A resource's own keep-alive time. */
typedef struct rmi_keep {
    rmi_heap_node expiry; /* in the store's expiries while the resource is in RMI_LRU_OWN */
    rmi_resource *resource;
    uint32_t keep_ms;
} rmi_keep;

/* What the search for cycles keeps in each resource's links. */
typedef struct rmi_cycle_node {
    rmi_link link;                      /* among the members of links->cycle if that is set, else among the suspects */
    uint32_t entries[RMI_SEARCH_KINDS]; /* a hint of where each search has its entry for it */
} rmi_cycle_node;

typedef struct rmi_resource_links {
    rmi_resource *resource;
    rmi_version *current; /* what it shows; NULL unless it is ready */
    rmi_version *draft;   /* what its load is making */
    rm_load *load;        /* belongs to the scheduler */
    rmi_link holders;     /* the edges that lead to it */
    int priority;         /* of its load, for the groups that it is in */
    rmi_edge *stand_in;
    rmi_inputs *inputs; /* its last load's, if that failed or read anything but its own file */
    rmi_inputs *watch;  /* if a failure may be due to it; see inputs.h */
    rmi_keep *keep;
    rmi_detail *detail;            /* if it has had levels of detail, or a wish for one */
    struct rmi_embedded *embedded; /* its file, if it has RMI_EMBEDDED */
    char *urls;                    /* set once */
    rm_id own_id;                  /* for locators, if it is unique or nameless; else 0 */
    rmi_observer *observers;
    rmi_cycle *cycle; /* the orphaned cycle that it is a member of, or NULL */
    rmi_cycle_node node;
    rmi_resource *next_listed;     /* for any list that is gone before the lock is released */
    uint32_t visit;                /* a hint of where a walk has its visit */
    bool had_edges : 1;            /* one of its versions has had dependencies, and an old one may still have them */
    bool had_version_searched : 1; /* a search for cycles has visited one of its replaced versions */
    bool reload_failed : 1;        /* `current` is older than its last load */
    bool untried : 1;              /* its last load had no memory to begin, so the inputs are an earlier one's */
} rmi_resource_links;

struct rmi_record {
    union {
        rmi_resource_links *full_links; /* NULL while it is compact; read it through rmi_links_if_any */
        rmi_version *version;           /* while it is lean */
        rm_type dead_type;              /* once it is destroyed, while its slot keeps its data */
    };
    rmi_origin origin; /* the file that its last load tried */
    union {
        uint32_t bytes; /* while it is compact */
        uint32_t holds; /* otherwise: how many edges lead to it */
    };
    uint32_t load_us; /* how long the steps of its last load took */
    RMI_ATOMIC(uint32_t) revision;
    uint32_t older, newer; /* its neighbours on its LRU list */
    /* When it was last in use. All three wrap around, so they are only ever subtracted from the store's counters. */
    uint32_t released_ms, released_order;
    uint16_t released_update;
    uint8_t lru : 4;      /* the rmi_lru_kind of the list that it is on */
    uint8_t unloader : 4; /* compact only: an index into its type's unloaders */
    uint8_t flags;
};

_Static_assert(RMI_LRU_NONE < 16 && RMI_MAX_UNLOADERS < 16, "each has 4 bits in a record");

/* All that counting a reference touches. */
struct rmi_resource {
    rmi_slot slot;             /* its data is what rm_get returns */
    RMI_ATOMIC(uint64_t) hash; /* of its key; 0 if it is never indexed */
    uint32_t index;
    uint32_t next_touched;
};

_Static_assert(sizeof(rmi_resource) == RMI_SLOT_SIZE, "a resource must fill its slot");

/* A chunk of the store's slots. Separate arrays keep what a hit reads dense, for the CPU's caches and its TLB. */
typedef struct rmi_chunk {
    rmi_resource slots[RMI_CHUNK_SLOTS];
    rmi_stored_key keys[RMI_CHUNK_SLOTS];
    rmi_record records[RMI_CHUNK_SLOTS];
} rmi_chunk;

static inline rmi_chunk *rmi_chunk_of(const rmi_resource *resource)
{
    return (rmi_chunk *)(resource - resource->index % RMI_CHUNK_SLOTS);
}

static inline rmi_record *rmi_record_of(const rmi_resource *resource)
{
    return &rmi_chunk_of(resource)->records[resource->index % RMI_CHUNK_SLOTS];
}

static inline rmi_stored_key *rmi_stored_key_of(const rmi_resource *resource)
{
    return &rmi_chunk_of(resource)->keys[resource->index % RMI_CHUNK_SLOTS];
}

/* These two need the lock, or a reference. The strings live as long as the resource. */
static inline rmi_key_text rmi_resource_key(const rmi_resource *resource)
{
    return rmi_stored_key_text(rmi_stored_key_of(resource));
}

static inline const char *rmi_resource_name(const rmi_resource *resource)
{
    return rmi_resource_key(resource).name;
}

/* The chunk of a slot that has been used. Needs no lock, and reads nothing of the chunk. */
static inline rmi_chunk *rmi_chunk_with(rmi_store *store, uint32_t index)
{
    return (rmi_chunk *)(void *)rmi_chunk_at(&store->slots, index);
}

static inline rmi_record *rmi_record_at(rmi_store *store, uint32_t index)
{
    return &rmi_chunk_with(store, index)->records[index % RMI_CHUNK_SLOTS];
}

/* NULL if there is no such slot. Needs no lock. */
static inline rmi_resource *rmi_resource_at(rmi_store *store, uint32_t index)
{
    return (rmi_resource *)rmi_slot_at(&store->slots, index);
}

/* The resource that a number in an rmi_slot_list stands for; NULL for 0. */
static inline rmi_resource *rmi_resource_numbered(rmi_store *store, uint32_t number)
{
    return number ? &rmi_chunk_with(store, number - 1)->slots[(number - 1) % RMI_CHUNK_SLOTS] : NULL;
}

static inline rm_result rmi_state_status(uint64_t state)
{
    return (rm_result)((state & RMI_STATUS) >> RMI_STATUS_SHIFT);
}

static inline rm_type rmi_state_type(uint64_t state)
{
    return (rm_type)(state >> RMI_TYPE_SHIFT);
}

static inline rm_type rmi_resource_type_id(const rmi_resource *resource)
{
    return rmi_state_type(rmi_atomic_load_relaxed(&resource->slot.state));
}

/* Whether a slot has a resource. If not, its key and its record mean nothing. */
static inline bool rmi_resource_exists(const rmi_resource *resource)
{
    return rmi_resource_type_id(resource) != 0;
}

static inline uint64_t rmi_resource_state(rmi_resource *resource)
{
    return rmi_atomic_load_acquire(&resource->slot.state);
}

/* The host's references, without the library's holds. */
static inline uint32_t rmi_resource_references(rmi_resource *resource)
{
    return (uint32_t)(rmi_resource_state(resource) & RMI_REFS);
}

static inline rm_result rmi_resource_status(rmi_resource *resource)
{
    return rmi_state_status(rmi_resource_state(resource));
}

/* Whether it is referenced or held. */
static inline bool rmi_resource_wanted(rmi_resource *resource)
{
    return (rmi_resource_state(resource) & RMI_WANTED) != 0;
}

/* Notes, for the trace, that its data was asked for. Needs the lock, or a reference. */
static inline void rmi_resource_use(rmi_resource *resource)
{
    if (rmi_atomic_load_relaxed(&resource->slot.state) & RMI_UNUSED)
        rmi_atomic_fetch_and(&resource->slot.state, ~RMI_UNUSED);
}

static inline rm_handle rmi_resource_handle(rmi_resource *resource)
{
    return rmi_handle_from(rmi_resource_state(resource), resource->index);
}

static inline rmi_type *rmi_resource_type(rmi_store *store, rmi_resource *resource)
{
    rmi_type *type = rmi_type_at(store, rmi_resource_type_id(resource));
    RMI_ASSERT(type);
    return type;
}

/* NULL if it is lean or compact. */
static inline rmi_resource_links *rmi_links_if_any(const rmi_resource *resource)
{
    return rmi_record_of(resource)->flags & RMI_LEAN ? NULL : rmi_record_of(resource)->full_links;
}

/* NULL unless it is lean. */
static inline rmi_version *rmi_lean_version(const rmi_resource *resource)
{
    return rmi_record_of(resource)->flags & RMI_LEAN ? rmi_record_of(resource)->version : NULL;
}

static inline bool rmi_is_compact(const rmi_resource *resource)
{
    return !rmi_links_if_any(resource) && !rmi_lean_version(resource);
}

/* How many edges lead to a resource. */
static inline uint32_t rmi_holds_on(const rmi_resource *resource)
{
    return rmi_is_compact(resource) ? 0 : rmi_record_of(resource)->holds;
}

/* The links of a resource that must have them, as one does that is loading or was just expanded. */
static inline rmi_resource_links *rmi_links_of(const rmi_resource *resource)
{
    RMI_ASSERT(rmi_links_if_any(resource) != NULL);
    return rmi_record_of(resource)->full_links;
}

/* NULL if it is not loading. */
static inline rm_load *rmi_resource_load(const rmi_resource *resource)
{
    const rmi_resource_links *links = rmi_links_if_any(resource);
    return links ? links->load : NULL;
}

/* Gives each resource in turn, in the order of their slots, and then NULL. Start with *cursor at 0. Resources may come
 * and go between calls. */
rmi_resource *rmi_resource_next(rmi_store *store, uint32_t *cursor);
/* The same for one type, or for RM_ANY_TYPE. It reads only the pages of slots that the type uses. */
rmi_resource *rmi_resource_next_of_type(rmi_store *store, rm_type type, uint32_t *cursor);
/* The resource that a handle stands for, even if it is only cached. NULL, with no error set, if it is gone. */
rmi_resource *rmi_resource_find(rmi_store *store, rm_handle handle);

/* What was asked for, except `unique`. The strings live as long as the resource. */
rm_request rmi_resource_request(rmi_resource *resource);
rm_id rmi_resource_name_id(const rmi_resource *resource);
/* Appends `image "ui/logo.png"`, with its part if it has one. Needs no lock while the resource has a load. */
void rmi_resource_describe(rmi_store *store, rmi_resource *resource, rmi_text *text);

/* Sets whether it counts as `referenced` in the statistics. */
void rmi_set_counted(rmi_store *store, rmi_resource *resource, bool counted);

#endif
