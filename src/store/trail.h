/* A trail: the names that one load tried and, if it failed, why. A failure shares the trail of its cause, so a long
 * chain of failures watches every name below it in linear space. */
#ifndef RMI_STORE_TRAIL_H
#define RMI_STORE_TRAIL_H

#include "store/resource.h"

/* Says that a trail has read a virtual name. Those for one choice form a circle, one of which is in the store's map. */
typedef struct rmi_watch {
    rmi_link link;
    rmi_trail *trail;
} rmi_watch;

typedef struct rmi_read {
    char *name;
    rm_id id;
    rm_type virtual_type; /* if the name is a virtual one, whose target's hash is then the origin's stamp; else 0 */
    rmi_origin origin;
    bool pending;     /* it was still being fetched */
    bool unsteady;    /* it was read again, from another mount, so no origin can vouch for it */
    rm_id choice;     /* of a virtual name: its rmi_choice_id */
    rmi_watch *watch; /* a trail's own, if there is a choice */
} rmi_read;

struct rmi_trail {
    rmi_link link; /* in the store's trails, once its load has ended */
    uint32_t users;
    RMI_ARRAY(rmi_read) reads;
    rm_result result;
    char *text;       /* its own piece of the message */
    rmi_trail *cause; /* the failure that this one comes from, or the cycle that it is on */
    rmi_trail *root;  /* the end of that chain; NULL if it has no cause */
    rmi_link effects; /* the trails whose cause it is */
    rmi_link effect;  /* among its cause's */
    rm_handle handle; /* whose it is, or was; null for a cycle's */
    rmi_map ring;     /* a cycle's: the index hashes of its members, and of their hard dependencies */
    bool stale;       /* trying again would give something else */
};

rmi_trail *rmi_trail_create(rmi_store *store, rm_handle owner);
/* NULL is ignored. */
void rmi_trail_release(rmi_store *store, rmi_trail *trail);
/* Copies the read's name. A name that was read before keeps its first origin. NULL without memory. */
rmi_read *rmi_trail_add(rmi_store *store, rmi_trail *trail, rmi_read read);
/* Add the names in another trail and its causes, or in that of a resource's last load. False without memory. */
bool rmi_trail_add_all(rmi_store *store, rmi_trail *trail, const rmi_trail *other);
bool rmi_trail_add_resource(rmi_store *store, rmi_trail *trail, rmi_resource *resource);
/* Lists a finished trail in the store. cause may be NULL. */
void rmi_trail_close(rmi_store *store, rmi_trail *trail, rmi_trail *cause);
/* Makes every trail stale whose cause is. */
void rmi_trails_spread_stale(rmi_store *store);
/* Walks a trail and all that come from it, each before its effects. Start at `top`; NULL is the end. */
rmi_trail *rmi_trail_next_effect(const rmi_trail *top, rmi_trail *trail);
/* Appends the message. A very long chain loses its middle. */
void rmi_trail_explain(const rmi_trail *trail, rmi_text *text);

/* The trail of a resource's last load, if that failed; else NULL. */
rmi_trail *rmi_resource_failure(const rmi_resource *resource);
/* A resource's own file, as a read whose name is borrowed. False for one that has none: adopted, or a part. */
bool rmi_resource_own_read(rmi_resource *resource, rmi_read *read);

#endif
