/* Finds all that some files need. No walk recurses: a chain of manifests may be of any length. */
#include "pipeline/catalog/needs.h"

#include <resmgr/catalog.h>
#include <resmgr/stream.h>

#include <string.h>

rmi_needs rmi_needs_start(rm_manager *rm)
{
    return (rmi_needs){.rm = rm, .allocator = rm_get_allocator(rm)};
}

static void free_need(rmi_needs *needs, rmi_need *need)
{
    rmi_free_string(&needs->allocator, need->path);
    rmi_free_string(&needs->allocator, need->source);
    rmi_free_string(&needs->allocator, need->message);
    rm_manifest_free(need->manifest);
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
}

rmi_need *rmi_needs_find(const rmi_needs *needs, const char *path)
{
    return *path ? rmi_map_get(&needs->by_path, rm_hash_name(path)) : NULL;
}

rm_result rmi_need_fail(const rmi_need *need)
{
    if (need->is_root)
        return rm_fail(need->result, "%s", need->message);
    return rm_fail(RM_ERR_DEPENDENCY, "\"%s\" needs \"%s\": %s", need->needed_by->path, need->path, need->message);
}

void rmi_log_to_host(rm_log_level level, const char *message, void *host)
{
    rm_log(host, level, "%s", message);
}

rm_manager *rmi_private_manager(rm_manager *host)
{
    return rm_create(&(rm_config){
        .allocator = rm_get_allocator(host), .limits = rm_get_limits(host), .log = rmi_log_to_host, .user = host});
}

/* ---- One file ---- */

/* Notes the last error as the reason why a file can't be used. Running out of memory is not the file's fault. */
static rm_result note_failure(rmi_needs *needs, rmi_need *need)
{
    need->result = rm_last_result();
    if (need->result != RM_ERR_NO_MEMORY)
        need->message = rmi_copy_string(&needs->allocator, rm_last_message());
    return need->message ? RM_OK : RM_ERR_NO_MEMORY;
}

/* Reads a manifest as if it lay at `as`, or in its place if that is NULL; of any other file, sees that it is there. */
static rm_result examine(rmi_needs *needs, rmi_need *need, const char *as, bool may_be_manifest)
{
    if (may_be_manifest) {
        need->manifest = rmi_manifest_from_mount(needs->rm, need->source, as);
        return need->manifest || rm_last_result() == RM_ERR_NO_LOADER ? RM_OK : note_failure(needs, need);
    }
    rm_stream *stream = rm_stream_open(needs->rm, need->source);
    bool cooked = !stream && rm_last_result() == RM_ERR_UNSUPPORTED && rm_mounts_of(needs->rm, need->source, NULL, 0);
    if (!stream && !cooked)
        return note_failure(needs, need);
    rm_stream_close(stream);
    return RM_OK;
}

/* Adds a need that has no path yet. */
static rmi_need *add_need(rmi_needs *needs, const char *source)
{
    rmi_need *need = RMI_NEW(&needs->allocator, rmi_need);
    if (need && !RMI_PUSH(&needs->allocator, &needs->all, need)) {
        free_need(needs, need);
        return NULL;
    }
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
    if (!need || examine(needs, need, to_place ? NULL : name, rmi_ends_with(name, ".xml")) != RM_OK)
        return RM_ERR_NO_MEMORY;
    need->is_root = true;
    const char *path = to_place && need->manifest ? need->manifest->place : name;
    rmi_need *earlier = rmi_needs_find(needs, path);
    if (!earlier)
        return set_path(needs, need, path);
    free_need(needs, needs->all.items[--needs->all.count]);
    earlier->is_root = true;
    return require_same_source(earlier, source);
}

/* ---- References ---- */

/* What lies from a manifest's source as `path` does from its own path. False if that is outside the tree. */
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

static bool was_written_relative(const rm_manifest_file *file)
{
    const char *source = file->tag == RM_TAG_FILE ? rm_xml_get(file->element, "src", "") : "";
    for (const char *c = strchr(source, '('); c && !rmi_is_relative(source); c = strchr(c + 1, '('))
        source = c + 1;
    return rmi_is_relative(source);
}

static bool is_mounted(const rmi_needs *needs, const char *name)
{
    return rm_mounts_of(needs->rm, name, NULL, 0) > 0;
}

/* Where a file is, if it lies beside a manifest that is out of its place: as in a zip with a folder too many, or none.
 */
static bool find_moved(const rmi_needs *needs, const rmi_need *owner, const rm_manifest_file *file,
                       char out[RMI_NAME_SIZE])
{
    return rebase(owner, file->path, out) && rmi_compare_folded(out, file->path) != 0 && is_mounted(needs, out) &&
           (was_written_relative(file) || !is_mounted(needs, file->path));
}

static bool may_be_manifest(const rm_manifest_file *file)
{
    return rmi_ends_with(file->path, ".xml") && rmi_compare_folded(file->type, "text") != 0 &&
           rmi_compare_folded(file->type, "blob") != 0;
}

static rm_result follow_file(rmi_needs *needs, rmi_need *owner, const rm_manifest_file *file)
{
    char moved[RMI_NAME_SIZE];
    bool has_moved = find_moved(needs, owner, file, moved);
    rmi_need *need = rmi_needs_find(needs, file->path);
    if (need && has_moved && was_written_relative(file) && require_same_source(need, moved) != RM_OK)
        return RM_ERR_AMBIGUOUS;
    if (!need) {
        const rmi_need *known = needs->known ? rmi_needs_find(needs->known, file->path) : NULL;
        bool is_virtual = strncmp(file->name, file->path, strlen(file->path)) != 0;
        need = add_need(needs, known ? known->source : has_moved ? moved : is_virtual ? file->path : file->name);
        if (!need || set_path(needs, need, file->path) != RM_OK ||
            examine(needs, need, file->path, may_be_manifest(file)) != RM_OK)
            return RM_ERR_NO_MEMORY;
        need->needed_by = owner;
    }
    return rmi_map_put(&needs->allocator, &needs->referred_sources, rm_hash_name(need->source), need)
               ? RM_OK
               : RM_ERR_NO_MEMORY;
}

static size_t count_files(const rmi_needs *needs, const rmi_need *need)
{
    bool opaque = needs->opaque && rmi_compare_folded(need->path, needs->opaque) == 0;
    return need->manifest && !opaque ? need->manifest->file_count : 0;
}

rm_result rmi_needs_follow(rmi_needs *needs)
{
    for (; needs->followed < needs->all.count; needs->followed++) {
        rmi_need *need = needs->all.items[needs->followed];
        for (size_t i = 0; i < count_files(needs, need); i++) {
            const rm_manifest_file *file = &need->manifest->files[i];
            rm_result result = *file->path ? follow_file(needs, need, file) : RM_OK;
            if (result != RM_OK)
                return result;
        }
    }
    return RM_OK;
}

/* ---- The whole ---- */

/* queue has room for every need. */
static void mark_required(rmi_needs *needs, rmi_need **queue)
{
    size_t count = 0;
    for (size_t i = 0; i < needs->all.count; i++) {
        rmi_need *need = needs->all.items[i];
        need->required = need->is_root;
        if (need->is_root)
            queue[count++] = need;
    }
    for (size_t next = 0; next < count; next++) {
        rmi_need *owner = queue[next];
        for (size_t i = 0; i < count_files(needs, owner); i++) {
            const rm_manifest_file *file = &owner->manifest->files[i];
            rmi_need *need = file->optional ? NULL : rmi_needs_find(needs, file->path);
            if (need && !need->required) {
                need->required = true;
                need->needed_by = owner;
                queue[count++] = need;
            }
        }
    }
}

/* Depth first, each after what it needs. */
static void write_in_order(rmi_needs *needs, rmi_need **out)
{
    for (size_t i = 0; i < needs->all.count; i++) {
        rmi_need *need = needs->all.items[i]->entered ? NULL : needs->all.items[i];
        while (need) {
            need->entered = true;
            if (need->next_file == count_files(needs, need)) {
                *out++ = need;
                need = need->entered_from;
                continue;
            }
            rmi_need *next = rmi_needs_find(needs, need->manifest->files[need->next_file++].path);
            if (next && !next->entered) {
                next->entered_from = need;
                need = next;
            }
        }
    }
}

static rm_result verify_file(rmi_needs *needs, const rmi_need *owner, const rm_manifest_file *file)
{
    rmi_need *need = *file->sha256 ? rmi_needs_find(needs, file->path) : NULL;
    if (!need || need->result != RM_OK || (need->checked_sha256 && strcmp(need->checked_sha256, file->sha256) == 0))
        return RM_OK;
    if (need->required && (file->optional || !owner->required))
        return RM_OK; /* a mismatch would cost only this reference, and another one needs the file as it is */
    need->checked_sha256 = file->sha256;
    rm_stream *stream = rm_stream_open(needs->rm, need->source);
    rm_result result = stream && rmi_stream_check(stream, file->sha256) == RM_OK ? RM_OK : note_failure(needs, need);
    rm_stream_close(stream);
    return result;
}

rm_result rmi_needs_finish(rmi_needs *needs, bool verify)
{
    rm_result result = rmi_needs_follow(needs);
    size_t count = needs->all.count;
    if (result != RM_OK || count == 0)
        return result;
    rmi_need **scratch = rmi_alloc_zeroed(&needs->allocator, count, sizeof(rmi_need *));
    if (!scratch)
        return RM_ERR_NO_MEMORY;
    mark_required(needs, scratch);
    write_in_order(needs, scratch);
    memcpy(needs->all.items, scratch, count * sizeof(rmi_need *));
    rmi_free(&needs->allocator, scratch, count * sizeof(rmi_need *));

    for (size_t n = 0; verify && n < count; n++) {
        const rmi_need *owner = needs->all.items[n];
        for (size_t i = 0; result == RM_OK && i < count_files(needs, owner); i++)
            result = verify_file(needs, owner, &owner->manifest->files[i]);
    }
    return result;
}

rm_result rm_list_needs(rm_manager *rm, const char *name, bool (*visit)(const rm_need *need, void *user), void *user)
{
    if (!rm || !name || !visit)
        return rm_fail(RM_ERR_ARGUMENT, "rm_list_needs needs a manager, a name and a visit function");
    rmi_needs needs = rmi_needs_start(rm);
    rm_result result = rmi_needs_add_root(&needs, name, false);
    if (result == RM_OK)
        result = rmi_needs_finish(&needs, true);
    for (size_t i = result == RM_OK ? needs.all.count : 0; i-- > 0;) {
        const rmi_need *need = needs.all.items[i];
        rm_need shown = {.path = need->path,
                         .needed_by = need->needed_by ? need->needed_by->path : "",
                         .optional = !need->required,
                         .result = need->result,
                         .message = need->message ? need->message : ""};
        if (!visit(&shown, user))
            break;
    }
    rmi_needs_free(&needs);
    return result;
}
