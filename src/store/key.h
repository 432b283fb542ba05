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

/* The text of a resource's key: its name, a NUL, and its variant. A short one is inside, where the hit path can fetch
 * it together with the slot. Neither moves while the resource lives. */
typedef union rmi_stored_key {
    struct {
        uint8_t name_length, variant_length;
        char chars[46];
    } inside;
    struct {
        uint8_t mark; /* RMI_KEY_OUTSIDE, which no name inside has as its length */
        uint16_t name_length, variant_length;
        char *chars;
    } outside;
} rmi_stored_key;

#define RMI_KEY_OUTSIDE UINT8_MAX

typedef struct rmi_key_text {
    const char *name, *variant; /* the name is "" if it has none */
    size_t name_length, variant_length;
} rmi_key_text;

static inline rmi_key_text rmi_stored_key_text(const rmi_stored_key *key)
{
    bool is_outside = key->outside.mark == RMI_KEY_OUTSIDE;
    const char *chars = is_outside ? key->outside.chars : key->inside.chars;
    size_t length = is_outside ? key->outside.name_length : key->inside.name_length;
    return (rmi_key_text){chars, chars + length + 1, length,
                          is_outside ? key->outside.variant_length : key->inside.variant_length};
}

/* False without memory. The result may be copied to where it is to stay. */
bool rmi_key_store(const rm_allocator *allocator, const rmi_key *key, rmi_stored_key *stored);
void rmi_stored_key_free(const rm_allocator *allocator, const rmi_stored_key *stored);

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
