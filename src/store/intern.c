/* The map from an interned name's id to its text. The store's lock guards it. */
#include "store/intern.h"
#include "name/name.h"

rm_id rmi_intern(rmi_store *store, const char *name)
{
    rmi_name parsed, known;
    if (rmi_name_parse_as_spelt(&parsed, name) != RM_OK)
        return 0;
    const char *text = rmi_big_map_get(&store->interned, parsed.id);
    if (text) {
        rmi_name_parse_as_spelt(&known, text);
        if (known.length == parsed.length && rmi_names_equal(known.chars, parsed.chars, parsed.length))
            return parsed.id;
        rm_fail(RM_ERR_EXISTS, "\"%s\" has the same id as \"%s\"; rename one", parsed.chars, known.chars);
        return 0;
    }
    char *copy = rmi_copy_string(&store->allocator, name);
    if (copy && rmi_big_map_put(&store->allocator, &store->interned, parsed.id, copy))
        return parsed.id;
    rmi_free_string(&store->allocator, copy);
    return 0;
}

const char *rmi_interned_name(rmi_store *store, rm_id id)
{
    const char *name = rmi_big_map_get(&store->interned, id);
    if (!name)
        rm_fail(RM_ERR_NOT_FOUND, "no name with the id %016llx was interned; call rm_intern first",
                (unsigned long long)id);
    return name;
}

void rmi_interned_names_free(rmi_store *store)
{
    size_t cursor = 0;
    for (char *name; (name = rmi_big_map_next(&store->interned, &cursor)) != NULL;)
        rmi_free_string(&store->allocator, name);
    rmi_big_map_free(&store->allocator, &store->interned);
}
