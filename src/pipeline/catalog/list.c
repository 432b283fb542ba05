/* Lists the manifests of all mounts: local ones are read, and a repository's come from its index. */
#include <resmgr/catalog.h>
#include <resmgr/repository.h>

#include "base/array.h"
#include "base/map.h"
#include "types/manifest/manifest.h"

#include <stdlib.h>
#include <string.h>

#define FIELDS 5

typedef struct item {
    rm_catalog_entry entry;
    char *fields; /* the metadata's strings, one after another; NULL unless it matches the query */
    size_t fields_size;
    bool indexed;    /* a repository's index has its metadata, so the file is not read */
    const char *key; /* to sort by */
} item;

typedef struct lister {
    rm_manager *rm;
    rm_allocator allocator;
    rm_catalog_query query;
    RMI_ARRAY(item) items;
    rmi_map by_path; /* into items, once that is complete */
    rmi_map mounts;  /* those that were asked for an index */
    rm_mount mount;  /* the one being asked */
    rm_result result;
} lister;

/* ---- Filtering ---- */

static bool equals(const char *wanted, const char *value)
{
    return !wanted || rmi_compare_folded(wanted, value) == 0;
}

static bool is_in_category(const char *wanted, const char *category)
{
    if (!wanted)
        return true;
    size_t length = strlen(wanted);
    length -= length > 0 && wanted[length - 1] == '/';
    return rmi_compare_folded_n(wanted, category, length) == 0 && (!category[length] || category[length] == '/');
}

static bool wants_origin(const lister *l, const item *it)
{
    return l->query.origins == 0 || (l->query.origins & (uint32_t)it->entry.origin) != 0;
}

static rm_result keep_if_wanted(lister *l, item *it, rm_metadata metadata)
{
    if (!wants_origin(l, it) || !equals(l->query.type, metadata.type) || !equals(l->query.author, metadata.author) ||
        !is_in_category(l->query.category, metadata.category))
        return RM_OK;
    rm_metadata *kept = &it->entry.metadata;
    *kept = metadata;
    const char **fields[FIELDS] = {&kept->name, &kept->author, &kept->category, &kept->type, &kept->version};
    for (size_t i = 0; i < FIELDS; i++)
        it->fields_size += strlen(*fields[i]) + 1;
    char *next = it->fields = rmi_alloc(&l->allocator, it->fields_size);
    if (!next)
        return RM_ERR_NO_MEMORY;
    for (size_t i = 0; i < FIELDS; i++) {
        size_t size = strlen(*fields[i]) + 1;
        *fields[i] = memcpy(next, *fields[i], size);
        next += size;
    }
    const char *keys[] = {[RM_SORT_BY_NAME] = kept->name,
                          [RM_SORT_BY_AUTHOR] = kept->author,
                          [RM_SORT_BY_CATEGORY] = kept->category,
                          [RM_SORT_BY_TYPE] = kept->type,
                          [RM_SORT_BY_PATH] = it->entry.path};
    it->key = keys[l->query.order];
    return RM_OK;
}

/* ---- Gathering ---- */

static bool add_catalog_entry(const rm_entry *entry, void *user)
{
    lister *l = user;
    if (rmi_is_os_metadata_file(entry->name))
        return true;
    char *path = rmi_copy_string(&l->allocator, entry->name);
    rm_origin origin = entry->mount.bits == l->query.installed.bits ? RM_ORIGIN_INSTALLED : RM_ORIGIN_BUNDLED;
    item it = {.entry = {.path = path, .size = entry->size, .origin = origin, .mount = entry->mount}};
    if (path && RMI_PUSH(&l->allocator, &l->items, it))
        return true;
    rmi_free_string(&l->allocator, path);
    l->result = RM_ERR_NO_MEMORY;
    return false;
}

static bool take_from_index(const rm_repository_file *file, void *user)
{
    lister *l = user;
    item *it = rmi_map_get(&l->by_path, rm_hash_name(file->path));
    if (!it || it->entry.mount.bits != l->mount.bits || it->indexed)
        return true;
    it->entry.origin = file->cached ? RM_ORIGIN_CACHED : RM_ORIGIN_REMOTE;
    it->indexed = file->indexed;
    if (file->manifest)
        l->result = keep_if_wanted(l, it, file->metadata);
    return l->result == RM_OK;
}

static rm_result ask_indexes(lister *l)
{
    for (size_t i = 0; i < l->items.count; i++)
        if (!rmi_map_put(&l->allocator, &l->by_path, rm_hash_name(l->items.items[i].entry.path), &l->items.items[i]))
            return RM_ERR_NO_MEMORY;
    for (size_t i = 0; l->result == RM_OK && i < l->items.count; i++) {
        l->mount = l->items.items[i].entry.mount;
        if (rmi_map_get(&l->mounts, l->mount.bits))
            continue;
        if (!rmi_map_put(&l->allocator, &l->mounts, l->mount.bits, l))
            return RM_ERR_NO_MEMORY;
        /* RM_ERR_STALE and RM_ERR_UNSUPPORTED mean that the mount is not a repository. */
        rm_result result = rm_list_repository(l->rm, l->mount, take_from_index, l);
        if (result != RM_OK && result != RM_ERR_STALE && result != RM_ERR_UNSUPPORTED)
            return result;
    }
    return l->result;
}

static rm_result read_item(lister *l, item *it)
{
    if (it->indexed || !wants_origin(l, it))
        return RM_OK;
    const rm_manifest *manifest = rmi_manifest_from_mount(l->rm, it->entry.path, it->entry.path);
    rm_result result = manifest ? keep_if_wanted(l, it, manifest->metadata) : rm_last_result();
    rm_manifest_free(manifest);
    if (result != RM_OK && result != RM_ERR_NO_MEMORY && result != RM_ERR_NO_LOADER)
        rm_log(l->rm, RM_LOG_WARNING, "left out of the catalog: %s", rm_last_message());
    return result == RM_ERR_NO_MEMORY ? result : RM_OK;
}

/* ---- Sorting ---- */

/* Natural order: letter case is ignored, and a run of digits is compared as a number. */
static int compare_naturally(const char *a, const char *b)
{
    static const char digits[] = "0123456789";
    while (*a || *b) {
        size_t length = 1;
        if (*a >= '0' && *a <= '9' && *b >= '0' && *b <= '9') {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, digits);
            if (length != strspn(b, digits))
                return length < strspn(b, digits) ? -1 : 1;
        }
        int order = rmi_compare_folded_n(a, b, length);
        if (order != 0)
            return order;
        a += length;
        b += length;
    }
    return 0;
}

/* Those that don't match go to the end. */
static int compare_items(const void *left, const void *right)
{
    const item *a = left, *b = right;
    if (!a->fields || !b->fields)
        return !a->fields - !b->fields;
    const rm_metadata *x = &a->entry.metadata, *y = &b->entry.metadata;
    int order = compare_naturally(a->key, b->key);
    order = order ? order : compare_naturally(x->name, y->name);
    order = order ? order : compare_naturally(x->author, y->author);
    order = order ? order : compare_naturally(x->version, y->version);
    return order ? order : rmi_compare_folded(a->entry.path, b->entry.path);
}

rm_result rm_list_catalog(rm_manager *rm, const rm_catalog_query *query,
                          bool (*visit)(const rm_catalog_entry *entry, void *user), void *user)
{
    if (!rm || !visit || (query && (unsigned)query->order > RM_SORT_BY_PATH))
        return rm_fail(RM_ERR_ARGUMENT, "rm_list_catalog needs a manager, a known order and a visit function");
    lister l = {.rm = rm, .allocator = rm_get_allocator(rm), .query = query ? *query : (rm_catalog_query){0}};
    rm_result result = rmi_xml_available();
    if (result == RM_OK)
        result = rm_list(rm, "**.xml", add_catalog_entry, &l);
    if (result == RM_OK)
        result = ask_indexes(&l);
    for (size_t i = 0; result == RM_OK && i < l.items.count; i++)
        result = read_item(&l, &l.items.items[i]);
    if (result == RM_OK && l.items.count > 1)
        qsort(l.items.items, l.items.count, sizeof(item), compare_items);

    bool visiting = result == RM_OK;
    for (size_t i = 0; i < l.items.count; i++) {
        item *it = &l.items.items[i];
        visiting = visiting && it->fields && visit(&it->entry, user);
        rmi_free(&l.allocator, it->fields, it->fields_size);
        rmi_free_string(&l.allocator, (char *)it->entry.path);
    }
    RMI_ARRAY_FREE(&l.allocator, &l.items);
    rmi_map_free(&l.allocator, &l.by_path);
    rmi_map_free(&l.allocator, &l.mounts);
    return result;
}
