/* Follows the references of manifests, breadth first. Nothing recurses, since a chain may be of any length. */
#include "pipeline/catalog/needs.h"

#include "base/assert.h"
#include "base/wrong_content.h"
#include "types/manifest/manifest.h"

#include <resmgr/resource.h>

#include <string.h>

#define MOST_DOWNLOADS_AHEAD 64
#define HEAD_OF_HUGE_XML 65536 /* how much of a file beyond the limit is searched for a <Resource> */

rmi_needs rmi_needs_start(rm_manager *rm, rmi_progress *progress)
{
    return (rmi_needs){.rm = rm, .allocator = rm_get_allocator(rm), .progress = progress, .prefetcher.rm = rm};
}

static void end_download(rmi_needs *needs, rmi_need *need)
{
    if (!rm_handle_is_null(need->download))
        rm_release(needs->rm, need->download);
    need->download = (rm_handle){0};
}

static void free_need(rmi_needs *needs, rmi_need *need)
{
    end_download(needs, need);
    rmi_free_string(&needs->allocator, need->path);
    rmi_free_string(&needs->allocator, need->source);
    rmi_free_string(&needs->allocator, need->message);
    rmi_outline_free(&needs->allocator, need->outline);
    RMI_DELETE(&needs->allocator, need);
}

void rmi_needs_free(rmi_needs *needs)
{
    for (size_t i = 0; i < needs->all.count; i++)
        free_need(needs, needs->all.items[i]);
    RMI_ARRAY_FREE(&needs->allocator, &needs->all);
    rmi_map_free(&needs->allocator, &needs->by_path);
    rmi_map_free(&needs->allocator, &needs->by_source);
    rmi_map_free(&needs->allocator, &needs->referred_sources);
    rmi_prefetcher_free(&needs->prefetcher);
}

rmi_need *rmi_needs_find(const rmi_needs *needs, const char *path)
{
    return rmi_map_get(&needs->by_path, rm_hash_name(path));
}

size_t rmi_need_reference_count(const rmi_needs *needs, const rmi_need *need)
{
    bool opaque = needs->opaque && rmi_compare_folded(need->path, needs->opaque) == 0;
    return need->outline && need->result == RM_OK && !opaque ? need->outline->count : 0;
}

rm_result rmi_need_reject(rmi_needs *needs, rmi_need *need)
{
    RMI_ASSERT(!need->message);
    need->result = rm_last_result();
    if (need->result == RM_ERR_NO_MEMORY || need->result == RM_ERR_CANCELLED)
        return need->result;
    need->message = rmi_copy_string(&needs->allocator, rm_last_message());
    needs->memory += need->message ? strlen(need->message) : 0;
    return need->message ? RM_OK : RM_ERR_NO_MEMORY;
}

rm_result rmi_need_fail(const rmi_need *need)
{
    if (need->is_root)
        return rm_fail(need->result, "%s", need->message);
    return rm_fail(RM_ERR_DEPENDENCY, "\"%s\" needs \"%s\": %s", need->needed_by->path, need->path, need->message);
}

/* ---- Examining one file ---- */

static bool is_all_blank(rm_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        if (((const unsigned char *)bytes.data)[i] > ' ')
            return false;
    return true;
}

/* XML that is no manifest is ordinary data, even if it is malformed or huge. bytes may be only its start. */
static rm_result parse_outline(rmi_needs *needs, rmi_need *need, rm_bytes bytes, const char *as, rmi_expected expected)
{
    rm_xml_desc desc = {.name = need->source, .allocator = needs->allocator, .limits = rm_get_limits(needs->rm)};
    const rm_manifest *manifest = NULL;
    if (rmi_xml_check_size(need->source, need->size, desc.limits.xml_bytes) == RM_OK)
        manifest = rmi_manifest_parse(bytes, &desc, as ? as : need->source, !as);
    if (manifest) {
        need->outline = rmi_outline_of(&needs->allocator, manifest);
        rm_manifest_free(manifest);
        needs->memory += need->outline ? need->outline->bytes : 0;
        return need->outline ? RM_OK : RM_ERR_NO_MEMORY;
    }
    rm_result result = rm_last_result();
    if (result == RM_ERR_NO_LOADER)
        return RM_OK;
    if (result == RM_ERR_NO_MEMORY || expected == RMI_A_MANIFEST || rmi_resembles_manifest(bytes) ||
        rmi_is_lfs_pointer(bytes))
        return result;
    need->is_blank = is_all_blank(bytes);
    return RM_OK;
}

static rm_result read_outline(rmi_needs *needs, rmi_need *need, rm_stream *stream, const char *as,
                              rmi_expected expected)
{
    bool huge = need->size > rm_get_limits(needs->rm).xml_bytes && need->size > HEAD_OF_HUGE_XML;
    size_t size = huge ? HEAD_OF_HUGE_XML : (size_t)need->size, got;
    char *data = rmi_alloc(&needs->allocator, size + 1);
    if (!data)
        return RM_ERR_NO_MEMORY;
    rm_result result = rm_stream_read(stream, data, size, &got);
    if (result == RM_OK)
        result = parse_outline(needs, need, (rm_bytes){data, got}, as, expected);
    rmi_free(&needs->allocator, data, size + 1);
    return result;
}

static rm_result read_needed_file(rmi_needs *needs, rmi_need *need, const char *as, rmi_expected expected)
{
    if (!rm_handle_is_null(need->download)) {
        rm_result result = rmi_prefetch_wait(&needs->prefetcher, need->download, needs->progress);
        if (result != RM_OK)
            return result;
    }
    rm_stream *stream = rm_stream_open(needs->rm, need->source);
    if (!stream) {
        rm_result result = rm_last_result();
        bool cooked = result == RM_ERR_UNSUPPORTED && rm_mounts_of(needs->rm, need->source, NULL, 0) > 0;
        return cooked && expected == RMI_ANY_DATA ? RM_OK : result;
    }
    need->size = rm_stream_size(stream);
    rm_result result = expected == RMI_ANY_DATA ? RM_OK : read_outline(needs, need, stream, as, expected);
    rm_stream_close(stream);
    return result;
}

/* Checks that a file exists. A manifest is read as if it lay at `as`, or in its place if that is NULL. */
static rm_result examine_need(rmi_needs *needs, rmi_need *need, const char *as, rmi_expected expected)
{
    rm_result result = rmi_progress_report(needs->progress);
    if (result == RM_OK && read_needed_file(needs, need, as, expected) != RM_OK)
        result = rmi_need_reject(needs, need);
    end_download(needs, need);
    if (result == RM_OK && needs->memory_limit > 0 && needs->memory > needs->memory_limit)
        return rm_fail(RM_ERR_LIMIT,
                       "its list of files takes more than %llu bytes of memory; raise rm_limits.xml_bytes",
                       (unsigned long long)needs->memory_limit);
    return result;
}

static rm_result vet(rmi_needs *needs, rmi_need *need)
{
    return needs->vet && need->result == RM_OK ? needs->vet(needs, need, needs->user) : RM_OK;
}

/* ---- Adding needs ---- */

/* The new need has no path yet. */
static rmi_need *add_need(rmi_needs *needs, const char *source)
{
    rmi_need *need = RMI_NEW(&needs->allocator, rmi_need);
    if (need && !RMI_PUSH(&needs->allocator, &needs->all, need)) {
        free_need(needs, need);
        return NULL;
    }
    /* Its two names, and its entries in the maps, which are at least a quarter full. */
    needs->memory += sizeof *need + 2 * strlen(source) + sizeof(rmi_map_entry) * 3 * 4;
    return need && (need->source = rmi_copy_string(&needs->allocator, source)) ? need : NULL;
}

static rm_result set_path(rmi_needs *needs, rmi_need *need, const char *path)
{
    need->path = rmi_copy_string(&needs->allocator, path);
    bool set = need->path && rmi_map_put(&needs->allocator, &needs->by_path, rm_hash_name(path), need) &&
               rmi_map_put(&needs->allocator, &needs->by_source, rm_hash_name(need->source), need);
    return set ? RM_OK : RM_ERR_NO_MEMORY;
}

static rm_result require_same_source(const rmi_need *need, const char *source)
{
    if (rm_hash_name(need->source) == rm_hash_name(source))
        return RM_OK;
    return rm_fail(RM_ERR_AMBIGUOUS, "\"%s\" and \"%s\" both belong at \"%s\"", need->source, source, need->path);
}

rm_result rmi_needs_add_root(rmi_needs *needs, const char *source, bool to_place)
{
    char name[RMI_NAME_SIZE];
    rm_result result = rm_normalize_name(source, name);
    if (result != RM_OK)
        return result;
    rmi_need *need = add_need(needs, source);
    if (!need)
        return RM_ERR_NO_MEMORY;
    need->is_root = true;
    if (needs->may_download)
        result = rmi_prefetch_start(&needs->prefetcher, source, false, &need->download);
    if (result == RM_OK)
        result = examine_need(needs, need, to_place ? NULL : name,
                              rmi_ends_with(name, ".xml") ? RMI_MAYBE_MANIFEST : RMI_ANY_DATA);
    if (result != RM_OK)
        return result;

    rm_mount mount;
    if (needs->may_download && rm_mounts_of(needs->rm, source, &mount, 1) > 0)
        rmi_prefetcher_is_repository(&needs->prefetcher, mount); /* a site with no index lists the file only now */
    const char *path = to_place && need->outline ? need->outline->place : name;
    rmi_need *earlier = rmi_needs_find(needs, path);
    if (!earlier)
        return set_path(needs, need, path) == RM_OK ? vet(needs, need) : RM_ERR_NO_MEMORY;
    free_need(needs, needs->all.items[--needs->all.count]);
    earlier->is_root = true;
    return require_same_source(earlier, source);
}

/* ---- Following references ---- */

/* Writes the name that relates to a manifest's source as `path` does to the manifest's path. False if that name is
 * outside the tree. */
static bool rebase(const rmi_need *owner, const char *path, char out[RMI_NAME_SIZE])
{
    size_t shared = 0;
    for (size_t i = 0; path[i] && rmi_lower(path[i]) == rmi_lower(owner->path[i]); i++)
        shared = path[i] == '/' ? i + 1 : shared;
    char buffer[4 * RMI_NAME_SIZE];
    rmi_text text = rmi_text_fixed(buffer, sizeof buffer);
    if (rm_normalize_name(owner->source, out) != RM_OK)
        return false;
    rmi_text_append(&text, out, rmi_folder_length(out));
    for (const char *c = strchr(owner->path + shared, '/'); c; c = strchr(c + 1, '/'))
        rmi_text_append(&text, "../", 3);
    rmi_text_printf(&text, "%s", path + shared);
    return !text.cut && rm_normalize_name(buffer, out) == RM_OK;
}

static bool is_mounted(const rmi_needs *needs, const char *name)
{
    return rm_mounts_of(needs->rm, name, NULL, 0) > 0;
}

/* Finds a file beside a manifest that is out of its place, as in a zip with one folder too many, or with none. */
static bool find_moved(const rmi_needs *needs, const rmi_need *owner, const rmi_reference *reference,
                       char out[RMI_NAME_SIZE])
{
    return rebase(owner, reference->path, out) && rmi_compare_folded(out, reference->path) != 0 &&
           is_mounted(needs, out) && (reference->relative || !is_mounted(needs, reference->path));
}

static rm_result follow_reference(rmi_needs *needs, rmi_need *owner, const rmi_reference *reference)
{
    char moved[RMI_NAME_SIZE];
    bool has_moved = find_moved(needs, owner, reference, moved);
    rmi_need *need = rmi_needs_find(needs, reference->path);
    if (need && has_moved && reference->relative && require_same_source(need, moved) != RM_OK)
        return RM_ERR_AMBIGUOUS;
    if (!need) {
        const rmi_need *known = needs->known ? rmi_needs_find(needs->known, reference->path) : NULL;
        need = add_need(needs, known ? known->source : has_moved ? moved : reference->source);
        if (!need || set_path(needs, need, reference->path) != RM_OK)
            return RM_ERR_NO_MEMORY;
        need->needed_by = owner;
        need->reference = reference;
    }
    bool noted = rmi_map_put(&needs->allocator, &needs->referred_sources, rm_hash_name(need->source), need);
    return noted ? RM_OK : RM_ERR_NO_MEMORY;
}

/* Starts the downloads of the needs that are next in turn. Roots were examined when they were added. */
static rm_result prefetch(rmi_needs *needs)
{
    rm_result result = RM_OK;
    while (result == RM_OK && needs->prefetched < needs->all.count &&
           needs->prefetched < needs->followed + MOST_DOWNLOADS_AHEAD) {
        rmi_need *need = needs->all.items[needs->prefetched++];
        if (need->reference)
            result = rmi_prefetch_start(&needs->prefetcher, need->source, !need->reference->optional, &need->download);
    }
    return result;
}

static rm_result follow_need(rmi_needs *needs, rmi_need *need)
{
    rm_result result = needs->may_download ? prefetch(needs) : RM_OK;
    if (result == RM_OK && need->reference)
        result = examine_need(needs, need, need->path, need->reference->expected);
    if (result == RM_OK && need->reference)
        result = vet(needs, need);
    size_t count = rmi_need_reference_count(needs, need);
    for (size_t i = 0; result == RM_OK && i < count; i++)
        result = follow_reference(needs, need, &need->outline->references[i]);
    return result;
}

rm_result rmi_needs_follow(rmi_needs *needs)
{
    rm_result result = RM_OK;
    for (; result == RM_OK && needs->followed < needs->all.count; needs->followed++)
        result = follow_need(needs, needs->all.items[needs->followed]);
    return result;
}
