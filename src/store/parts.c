/* Adding parts to a version, and finding them. */
#include "store/parts.h"
#include "base/hash.h"

#include <string.h>

static size_t part_size(const char *name)
{
    return offsetof(rmi_part, name) + strlen(name) + 1;
}

void rmi_version_clear_parts(rmi_store *store, rmi_version *version)
{
    if (!rmi_product_of(version))
        return;
    rmi_map *parts = &version->product->parts;
    for (size_t i = 0; i < parts->capacity; i++) {
        for (rmi_part *part = parts->entries[i].value, *next; part; part = next) {
            next = part->next;
            rmi_free(&store->allocator, part, part_size(part->name));
        }
    }
    rmi_map_free(&store->allocator, parts);
}

rm_result rmi_version_add_part(rmi_store *store, rmi_version *version, const char *name, rm_type type, void *data,
                               bool replace)
{
    uint64_t hash = rmi_hash_bytes(name, strlen(name));
    rmi_part *first = rmi_map_get(&version->product->parts, hash);
    for (rmi_part *part = first; part; part = part->next) {
        if (part->type != type || strcmp(part->name, name) != 0)
            continue;
        if (part->data != data && !replace)
            return rm_fail(RM_ERR_EXISTS, "there is a part \"%s\" already", name);
        part->data = data;
        return RM_OK;
    }
    rmi_part *part = rmi_alloc(&store->allocator, part_size(name));
    if (!part || !rmi_map_put(&store->allocator, &version->product->parts, hash, part)) {
        rmi_free(&store->allocator, part, part_size(name));
        return RM_ERR_NO_MEMORY;
    }
    part->next = first;
    part->type = type;
    part->data = data;
    memcpy(part->name, name, strlen(name) + 1);
    return RM_OK;
}

const rmi_part *rmi_version_find_part(rmi_store *store, const rmi_version *version, const char *name, rm_type type)
{
    if (!rmi_product_of(version))
        return NULL;
    const rmi_part *other = NULL;
    for (const rmi_part *part = rmi_map_get(&version->product->parts, rmi_hash_bytes(name, strlen(name))); part;
         part = part->next) {
        if (strcmp(part->name, name) != 0)
            continue;
        if (rmi_type_is(store, part->type, type))
            return part;
        other = part;
    }
    return other;
}
