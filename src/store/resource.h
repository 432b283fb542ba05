/* One resource: a slot for the hit path, a record with its name and, unless it is plain, its links.
 *
 * A plain resource is ready, has one block of data at most, and is tied to nothing. Where resources are many and small
 * most are plain, so they do without links and a version; rmi_resource_expand makes both when they are needed. */
#ifndef RMI_STORE_RESOURCE_H
#define RMI_STORE_RESOURCE_H

#include "store/key.h"
#include "store/store.h"
#include "vfs/vfs.h"

/* The state word, above the references and the magic. Only STACKED, UNUSED and the references change without the
 * lock. */
#define RMI_STATUS_SHIFT RMI_USER_SHIFT
#define RMI_STATUS (UINT64_C(0x1f) << RMI_STATUS_SHIFT)
#define RMI_HELD (UINT64_C(1) << 49)     /* an edge leads to it */
#define RMI_OPEN (UINT64_C(1) << 50)     /* it is ready, and may gain its first reference without the lock */
#define RMI_TOUCHED (UINT64_C(1) << 51)  /* next_touched is in use: it awaits review, and its slot can't be freed */
#define RMI_INTERNED (UINT64_C(1) << 52) /* its hash is an interned id, so that no name needs comparing */
#define RMI_UNUSED (UINT64_C(1) << 53)   /* it was loaded during a trace, and nobody has asked for its data since */
#define RMI_WANTED (RMI_REFS | RMI_HELD)

/* A record's flags. */
enum {
    RMI_UNIQUE = 1 << 0,
    RMI_ADOPTED = 1 << 1,
    RMI_INDEXED = 1 << 2,
    RMI_COUNTED = 1 << 3,    /* among the referenced, in the statistics */
    RMI_ORPHANED = 1 << 4,   /* held, but only by a ring that nothing else holds */
    RMI_OWNS_BLOCK = 1 << 5, /* plain: its data is a block of `bytes` from rm_load_alloc */
};

/* A resource's own keep-alive time. */
typedef struct rmi_keep {
    rmi_heap_node expiry; /* in the store's expiries while the resource is in RMI_LRU_OWN */
    rmi_resource *resource;
    uint32_t keep_ms;
} rmi_keep;

typedef struct rmi_resource_links {
    rmi_resource *resource;
    rmi_version *current; /* what it shows; NULL unless it is ready */
    rmi_version *draft;   /* what its load is making */
    rm_load *load;        /* the scheduler's */
    rmi_link holders;     /* the edges that lead to it */
    uint32_t holds;       /* how many */
    rmi_edge *stand_in;
    rmi_trail *trail; /* its last load's, if that failed or read anything but its own file */
    rmi_keep *keep;
    char *urls;                /* set once */
    rm_id own_id;              /* for locators, if it is unique or nameless; else 0 */
    bool had_edges;            /* some version of it has had dependencies, and so may still */
    bool untried;              /* its last load had no memory to begin, so the trail is an earlier one's */
    rmi_link suspect;          /* in the store's suspects or, while it is adrift, in its ring */
    uint64_t mark;             /* for any one walk of the graph; see the store's marks */
    rmi_resource *next_listed; /* for any one list that ends with its hold of the lock */
} rmi_resource_links;

struct rmi_record {
    union {
        rmi_resource_links *links; /* NULL while it is plain */
        rmi_record *next_dead;     /* in the store's dead_compact */
    };
    union {
        rmi_origin origin; /* the file that its last load tried */
        void *dead_data;
    };
    uint32_t bytes; /* plain only */
    union {
        uint32_t index;
        struct {
            uint16_t type, size;
        } dead;
    };
    uint32_t load_us; /* how long the steps of its last load took */
    uint8_t unloader; /* plain only: among its type's */
    uint8_t lru;      /* an rmi_lru_kind */
    uint8_t flags;
    char name[]; /* "" if it has none; after its NUL comes the variant */
};

struct rmi_resource {
    rmi_slot slot; /* data is what rm_get returns */
    /* The hit path filters on these two before it has a reference, and may read the next four once it has one. */
    RMI_ATOMIC(uint64_t) hash; /* its key's; 0 if it is never indexed */
    RMI_ATOMIC(uint16_t) type;
    uint16_t name_length, variant_length;
    uint16_t released_update; /* these three wrap, and are only ever subtracted */
    uint32_t released_ms, released_order;
    rmi_record *record; /* NULL while the slot is free */
    RMI_ATOMIC(uint32_t) revision;
    uint32_t next_touched;
    uint32_t older, newer; /* in its line */
};

_Static_assert(sizeof(rmi_resource) <= RMI_SLOT_SIZE, "a resource must fit its slot");

/* Needs no lock. */
static inline rmi_resource *rmi_resource_at(rmi_store *store, uint32_t index)
{
    return (rmi_resource *)rmi_slot_at(&store->slots, index);
}

static inline rm_result rmi_state_status(uint64_t state)
{
    return (rm_result)((state & RMI_STATUS) >> RMI_STATUS_SHIFT);
}

static inline uint64_t rmi_resource_state(rmi_resource *resource)
{
    return rmi_atomic_load_acquire(&resource->slot.state);
}

/* The caller's, without the library's holds. */
static inline uint32_t rmi_resource_references(rmi_resource *resource)
{
    return (uint32_t)(rmi_resource_state(resource) & RMI_REFS);
}

static inline rm_result rmi_resource_status(rmi_resource *resource)
{
    return rmi_state_status(rmi_resource_state(resource));
}

static inline bool rmi_resource_wanted(rmi_resource *resource)
{
    return (rmi_resource_state(resource) & RMI_WANTED) != 0;
}

/* Notes that its data was asked for. Needs the lock, or a reference. */
static inline void rmi_resource_use(rmi_resource *resource)
{
    if (rmi_atomic_load_relaxed(&resource->slot.state) & RMI_UNUSED)
        rmi_atomic_fetch_and(&resource->slot.state, ~RMI_UNUSED);
}

static inline rm_handle rmi_resource_handle(rmi_resource *resource)
{
    return rmi_handle_from(rmi_resource_state(resource), resource->record->index);
}

static inline rmi_type *rmi_resource_type(rmi_store *store, rmi_resource *resource)
{
    return rmi_type_at(store, rmi_atomic_load_relaxed(&resource->type));
}

static inline rm_load *rmi_resource_load(const rmi_resource *resource)
{
    return resource->record->links ? resource->record->links->load : NULL;
}

/* Walks all resources in the order of their slots: start with *cursor at 0. Resources may come and go meanwhile. */
rmi_resource *rmi_resource_next(rmi_store *store, uint32_t *cursor);
/* The resource that a handle stands for, if it is referenced or held. Fails with RM_ERR_STALE. */
rmi_resource *rmi_resource_check(rmi_store *store, rm_handle handle);
/* The same for one that is cached too, and with no error. */
rmi_resource *rmi_resource_find(rmi_store *store, rm_handle handle);

/* A pending resource with links and no reference, which is indexed unless it is unique or key->name.length is 0.
 * flags is 0, RMI_UNIQUE or RMI_ADOPTED. The caller gives it a reference or a hold, or destroys it. */
rmi_resource *rmi_resource_create(rmi_store *store, const rmi_key *key, uint8_t flags);
/* Frees a resource that is unwanted and has no load, and lets go of its data. */
void rmi_resource_destroy(rmi_store *store, rmi_resource *resource);
/* Makes sure that nobody can ask for a resource again, unless it is wanted, which gives false. Its review then frees it
 * or, if it is ready, lines it up for the main thread to evict. */
bool rmi_resource_hide(rmi_store *store, rmi_resource *resource);

/* Its links, made now if it was plain. NULL without memory. */
rmi_resource_links *rmi_resource_expand(rmi_store *store, rmi_resource *resource);
/* Makes it plain if it can be. Its links and its version may be gone afterwards. */
void rmi_resource_compact(rmi_store *store, rmi_resource *resource);

/* Sets the status of a resource with links, and what it shows. Its current version is in place. */
void rmi_resource_set_status(rmi_store *store, rmi_resource *resource, rm_result status);
/* Works out again what a resource that isn't ready shows, after a change of placeholders or stand-in. */
void rmi_resource_show(rmi_store *store, rmi_resource *resource);
/* Shows a stand-in until it is ready, unless it has one already. False without memory. */
bool rmi_resource_set_stand_in(rmi_store *store, rmi_resource *resource, rmi_resource *stand_in);
/* Takes one reference, to a resource in any state. Fails with RM_ERR_LIMIT. */
rm_result rmi_resource_retain(rmi_store *store, rmi_resource *resource);

/* What was asked for, but for whether it is unique. The strings live as long as the resource. */
rm_request rmi_resource_request(rmi_resource *resource);
/* The bytes of its current data. */
size_t rmi_resource_bytes(const rmi_resource *resource);
/* Appends `image "ui/logo.png"`, with its part if it has one. Needs no lock while the resource has a load. */
void rmi_resource_describe(rmi_store *store, rmi_resource *resource, rmi_text *text);
/* Makes the status of a resource that isn't ready, and its message, the thread's last error. Returns the status. */
rm_result rmi_resource_fail_as(rmi_store *store, rmi_resource *resource);
/* Appends its last failure, if it has one. */
void rmi_resource_explain(rmi_store *store, rmi_resource *resource, rmi_text *text);

#endif
