/* Finding how a source spells a composed name, for sources that compare names byte by byte.
 *
 * The first non-ASCII name that a mount is asked for has the source listed. So archives, and sources that hosts wrote,
 * keep their stored names, and need to know nothing of Unicode. ASCII names never come here. */
#include "vfs/spellings.h"

#include "base/compose.h"
#include "base/text.h"

#include <string.h>

typedef struct gathering {
    const rm_allocator *allocator;
    rmi_names names;
    bool any_decomposed, out_of_memory;
} gathering;

static bool gather_name(const char *name, uint64_t size, void *context)
{
    gathering *into = context;
    if (rmi_is_ascii(name) || strlen(name) > RM_MAX_NAME)
        return true;
    into->out_of_memory = !rmi_names_add(into->allocator, &into->names, name, size, 0);
    if (into->out_of_memory)
        return false;
    const rmi_named *added = &into->names.list.items[into->names.list.count - 1];
    into->any_decomposed |= added->name != added->spelling;
    return true;
}

/* The listing runs without the mount's lock, so two threads may both make one. */
static rm_result list_spellings(rmi_mount *mount, uint64_t generation)
{
    gathering gathered = {.allocator = mount->allocator};
    /* After any other failure, the two usual spellings are still tried. */
    bool complete = mount->extras.list_names("", gather_name, &gathered, mount->source.user) != RM_ERR_NO_MEMORY &&
                    !gathered.out_of_memory;
    if (!gathered.any_decomposed)
        rmi_names_free(mount->allocator, &gathered.names);
    complete = complete && rmi_names_sort(mount->allocator, &gathered.names, rmi_compare_folded);
    if (complete) {
        rmi_lock(&mount->lock);
        rmi_names old = mount->spellings.names;
        mount->spellings.names = gathered.names;
        mount->spellings.listed = mount->spellings.generation == generation;
        gathered.names = old;
        rmi_unlock(&mount->lock);
    }
    rmi_names_free(mount->allocator, &gathered.names);
    return complete ? RM_OK : rm_fail(RM_ERR_NO_MEMORY, "out of memory while listing %s", mount->label);
}

static rm_result update_spellings(rmi_mount *mount)
{
    rmi_lock(&mount->lock);
    bool listed = mount->spellings.listed;
    uint64_t generation = mount->spellings.generation;
    rmi_unlock(&mount->lock);
    return listed ? RM_OK : list_spellings(mount, generation);
}

/* RM_ERR_NOT_FOUND, with no message, if no spelling is known. */
static rm_result find_spelling(rmi_mount *mount, const char *inner, char out[RM_MAX_NAME + 1])
{
    rm_result result = update_spellings(mount);
    if (result != RM_OK)
        return result;

    rmi_lock(&mount->lock);
    size_t first, count = rmi_names_matches(&mount->spellings.names, inner, &first);
    const rmi_named *all = mount->spellings.names.list.items;
    /* Spellings that differ only in letter case, or not at all, are for the source to judge. */
    for (size_t i = first + 1; i < first + count && result == RM_OK; i++) {
        if (rmi_compare_folded(all[first].spelling, all[i].spelling) != 0)
            result = rmi_fail_ambiguous(all[first].spelling, all[i].spelling);
    }
    if (count > 0)
        memcpy(out, all[first].spelling, strlen(all[first].spelling) + 1);
    rmi_unlock(&mount->lock);
    return count > 0 ? result : RM_ERR_NOT_FOUND;
}

static bool has(const rmi_mount *mount, const char *inner)
{
    return mount->source.find(inner, &(rm_file_info){0}, mount->source.user) != RM_ERR_NOT_FOUND;
}

rm_result rmi_spell(rmi_mount *mount, const char *name, rmi_inner_names *out)
{
    const char *inner = rmi_mount_inner_name(mount, name, out->buffers[0]);
    out->names[0] = inner;
    out->count = inner ? 1 : 0;
    if (!inner || mount->extras.composes || rmi_is_ascii(inner))
        return RM_OK;

    /* Listing a fallback may mean asking a server. */
    rm_result result = mount->source.fallback ? RM_ERR_NOT_FOUND : find_spelling(mount, inner, out->buffers[1]);
    if (result == RM_OK)
        out->names[0] = out->buffers[1];
    if (result != RM_ERR_NOT_FOUND)
        return result;
    /* The source may have files that it did not list, or that are newer than the listing. */
    out->names[1] = rmi_decomposed(inner, out->buffers[1]);
    if (out->names[1] == inner)
        return RM_OK;
    /* Opening the wrong spelling first could cost a request to a server, or fail for want of one. */
    if (mount->source.poll && !has(mount, inner) && has(mount, out->names[1]))
        out->names[0] = out->names[1];
    else
        out->count = 2;
    return RM_OK;
}

void rmi_forget_spellings(rmi_mount *mount)
{
    rmi_lock(&mount->lock);
    mount->spellings.listed = false;
    mount->spellings.generation++;
    rmi_unlock(&mount->lock);
}

rm_result rmi_find_spelt(rmi_mount *mount, const char *name, rmi_watching watching, rmi_inner_names *inner,
                         rm_file_info *info)
{
    *info = (rm_file_info){0};
    rm_result result = rmi_spell(mount, name, inner);
    if (result != RM_OK)
        return result;
    for (size_t i = 0; i < inner->count; i++) {
        inner->names[0] = inner->names[i];
        result = watching == RMI_WATCHED ? mount->source.find(inner->names[0], info, mount->source.user)
                                         : mount->extras.find_unwatched(inner->names[0], info, mount->source.user);
        if (result != RM_ERR_NOT_FOUND)
            return result;
        *info = (rm_file_info){0};
    }
    return RM_ERR_NOT_FOUND;
}

rm_result rmi_find_in_mount(rmi_mount *mount, const char *name, rmi_watching watching, rm_file_info *info)
{
    rmi_inner_names inner;
    return rmi_find_spelt(mount, name, watching, &inner, info);
}

bool rmi_has_decomposed_names(rmi_mount *mount)
{
    if (mount->source.fallback || update_spellings(mount) != RM_OK)
        return true;
    rmi_lock(&mount->lock);
    bool any = mount->spellings.names.list.count > 0;
    rmi_unlock(&mount->lock);
    return any;
}
