/* A version: the data that one load made, and all that it keeps alive.
 *
 *     draft -> current -> retired -> dead -> freed
 *
 * It dies when its last user goes, and lets go of its dependencies then. It is freed only after the dead versions that
 * were built on it, so dependants unload first, whichever threads do the work. */
#ifndef RMI_STORE_VERSION_H
#define RMI_STORE_VERSION_H

#include "store/resource.h"

typedef struct rmi_data_block {
    struct rmi_data_block *next;
    void *memory;
    size_t size;
} rmi_data_block;

/* What one callback, the loader or finalize, made. */
typedef struct rmi_payload {
    void *data;
    size_t extra_bytes;
    rmi_data_block *blocks; /* from rm_load_alloc */
    size_t block_bytes;
    rmi_unloader unloader;
} rmi_payload;

/* A file's bytes: in a buffer from the manager's allocator, or in the view of a stream that stays open. */
typedef struct rmi_file_data {
    rm_bytes bytes;
    void *buffer;
    size_t capacity;
    rm_stream *stream;
} rmi_file_data;

typedef struct rmi_part {
    struct rmi_part *next; /* with the same hash of its name */
    rm_type type;
    void *data;
    char name[];
} rmi_part;

/* While a load is running a step, its draft's payloads, kept bytes and parts are that thread's, without the lock. */
struct rmi_version {
    rmi_resource *owner; /* while it is a draft or current; else NULL */
    rm_handle made_for;  /* its owner, now or once */
    rmi_type *type;
    rmi_payload loaded, final;
    rmi_file_data kept;
    rmi_file_data leftover; /* the file that its load had open when it was cancelled */
    rmi_map parts;
    rmi_edge *edges, *last_edge; /* its dependencies, in the order declared */
    rmi_version *shows;          /* of an alias or a part: the dependency's version that its data lies in */
    size_t bytes;                /* as the statistics have it */
    uint64_t downloaded, download_size;
    uint32_t users;      /* its owner or the retired list, pins, and living versions built on it */
    uint32_t builders;   /* the last of those, each of which holds the resource that it was made for too */
    uint32_t blockers;   /* dead versions built on it that are not freed yet */
    uint64_t retired_at; /* the update that replaced it */
    uint64_t mark;       /* for the search for rings */
    rmi_link link;       /* among the retired, the suspects or the dead */
    rmi_link finalized;  /* in its type's list, until it is disposed of */
    bool unique, was_shown;
    bool lost;     /* with its device */
    bool on_stack; /* it only carries a dead plain resource's data to be freed */
};

static inline void *rmi_version_data(const rmi_version *version)
{
    return version->final.data ? version->final.data : version->loaded.data;
}

/* Whether something outside the graph uses it: a pin, a save in progress, or the retired list. */
static inline bool rmi_version_is_pinned(const rmi_version *version)
{
    return version->users > version->builders + (version->owner != NULL);
}

/* A version with one user, which is its owner. */
rmi_version *rmi_version_create(rmi_store *store, rmi_resource *owner);
/* Brings the statistics up to date with what it holds. */
void rmi_version_count(rmi_store *store, rmi_version *version);
/* Takes away one user. */
void rmi_version_release(rmi_store *store, rmi_version *version);
/* Takes it from its owner, who is a user no more. NULL is ignored. */
void rmi_version_disown(rmi_store *store, rmi_version *version);
/* Takes it from its owner, but lets it outlive retire_updates more updates. NULL is ignored. */
void rmi_version_retire(rmi_store *store, rmi_version *version);
/* Releases the retired versions whose time has come, or all of them. */
void rmi_versions_expire(rmi_store *store, bool all);

/* Room to carry a dead plain resource's data in. */
typedef struct rmi_carrier {
    rmi_version version;
    rmi_data_block block;
} rmi_carrier;

/* A dead version for a lane to work on; NULL if there is none. The caller disposes of it if it is finalized, or else
 * frees its payloads and kept bytes, and then hands it to rmi_version_requeue or rmi_version_finish. */
rmi_version *rmi_version_take_dead(rmi_store *store, uint32_t lane, rmi_carrier *carrier);
/* Its part that takes from the plain ones. */
rmi_version *rmi_compact_take_dead(rmi_store *store, rmi_carrier *carrier);
void rmi_version_requeue(rmi_store *store, rmi_version *version);
void rmi_version_finish(rmi_store *store, rmi_version *version);

/* These need no lock. An add fails with RM_ERR_EXISTS, unless the data is the same or may be replaced. */
rm_result rmi_version_add_part(rmi_store *store, rmi_version *version, const char *name, rm_type type, void *data,
                               bool replace);
void rmi_version_clear_parts(rmi_store *store, rmi_version *version);
/* The part of that name and type, or of a derived type; else any other of that name; else NULL. */
const rmi_part *rmi_version_find_part(rmi_store *store, const rmi_version *version, const char *name, rm_type type);

#endif
