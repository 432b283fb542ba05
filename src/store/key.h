/* A key: the identity of a resource, in canonical form. It is a type, a name, and a variant for the rest of a request.
 */
#ifndef RMI_STORE_KEY_H
#define RMI_STORE_KEY_H

#include "name/name.h"

#include <resmgr/resource.h>

#define RMI_MAX_LABEL 255 /* bytes in a mimetype or a subsystem */
#define RMI_MAX_VARIANT (2 * (RM_MAX_NAME + 1) + 2 * (RMI_MAX_LABEL + 1))

/* It lives on the stack. Don't copy it: `name` may point into itself. */
typedef struct rmi_key {
    rm_type type;
    uint64_t hash; /* the name's id, mixed with the variant if there is one */
    /* The params, mimetype, subsystem and part, each followed by a NUL. The length is 0 if all four are empty. */
    size_t variant_length;
    char variant[RMI_MAX_VARIANT];
    rmi_name name;
} rmi_key;

/* A relative name starts from the folder of `base`, which may be NULL. Allocates nothing, and doesn't check the type.
 */
rm_result rmi_key_parse(rmi_key *key, const rm_request *request, const char *base);
/* The key of a resource that has no name. */
void rmi_key_nameless(rmi_key *key, rm_type type);
/* Stores a NUL-terminated copy of a name's URLs, or NULL if it has none. False without memory. */
bool rmi_name_copy_urls(const rm_allocator *allocator, const rmi_name *name, char **urls);
/* Points the four strings of a request into a variant. Those that are empty become NULL. */
void rmi_variant_split(const char *variant, size_t length, rm_request *request);

#endif
