/* The named parts that a container's loader offers, such as the sprites of an atlas. None of this needs the lock. */
#ifndef RMI_STORE_PARTS_H
#define RMI_STORE_PARTS_H

#include "store/graph.h"

typedef struct rmi_part {
    struct rmi_part *next; /* whose name has the same hash */
    rm_type type;
    void *data;
    char name[];
} rmi_part;

/* Fails with RM_ERR_EXISTS if the part is there with other data, unless `replace` is set. */
rm_result rmi_version_add_part(rmi_store *store, rmi_version *version, const char *name, rm_type type, void *data,
                               bool replace);
void rmi_version_clear_parts(rmi_store *store, rmi_version *version);
/* The part with that name and that type or a derived one; failing that, any part with that name; else NULL. */
const rmi_part *rmi_version_find_part(rmi_store *store, const rmi_version *version, const char *name, rm_type type);

#endif
