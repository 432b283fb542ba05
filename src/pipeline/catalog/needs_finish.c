/* Finishes a walk of needs: which are required, in what order they come, and whether their hashes match. */
#include "pipeline/catalog/needs.h"

#include "base/assert.h"
#include "types/manifest/manifest.h"

#include <resmgr/catalog.h>

#include <string.h>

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
        for (size_t i = 0; i < rmi_need_reference_count(needs, owner); i++) {
            const rmi_reference *reference = &owner->outline->references[i];
            rmi_need *need = rmi_needs_find(needs, reference->path);
            RMI_ASSERT(need);
            if (!reference->optional && !need->required) {
                need->required = true;
                need->needed_by = owner;
                queue[count++] = need;
            }
        }
    }
}

/* Depth first, so that each comes after what it needs. */
static void write_in_order(rmi_needs *needs, rmi_need **out)
{
    for (size_t i = 0; i < needs->all.count; i++) {
        rmi_need *need = needs->all.items[i]->entered ? NULL : needs->all.items[i];
        while (need) {
            need->entered = true;
            if (need->next_reference == rmi_need_reference_count(needs, need)) {
                *out++ = need;
                need = need->entered_from;
                continue;
            }
            rmi_need *next = rmi_needs_find(needs, need->outline->references[need->next_reference++].path);
            if (!next->entered) {
                next->entered_from = need;
                need = next;
            }
        }
    }
}

rm_result rmi_need_verify(rmi_needs *needs, rmi_need *need, const char *sha256)
{
    if (need->result != RM_OK || (need->verified_sha256 && strcmp(need->verified_sha256, sha256) == 0))
        return RM_OK;
    need->verified_sha256 = sha256;
    rm_stream *stream = rm_stream_open(needs->rm, need->source);
    if (!stream)
        return rmi_need_reject(needs, need);
    rmi_watched_content watched;
    char actual[RMI_SHA256_HEX];
    rm_result result =
        rmi_content_sha256(rmi_watch_content(&watched, rmi_content_of_stream(stream), needs->progress), actual);
    if (result == RM_OK)
        result = rmi_require_sha256(actual, sha256);
    if (result != RM_OK)
        result = rmi_need_reject(needs, need);
    rm_stream_close(stream);
    return result;
}

static rm_result verify_references(rmi_needs *needs, const rmi_need *owner)
{
    rm_result result = RM_OK;
    for (size_t i = 0; result == RM_OK && i < rmi_need_reference_count(needs, owner); i++) {
        const rmi_reference *reference = &owner->outline->references[i];
        if (!reference->sha256)
            continue;
        /* An optional reference with another hash doesn't spoil a file that is required as it is. */
        rmi_need *need = rmi_needs_find(needs, reference->path);
        if (!need->required || (owner->required && !reference->optional))
            result = rmi_need_verify(needs, need, reference->sha256);
    }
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

    for (size_t i = 0; verify && result == RM_OK && i < count; i++)
        result = verify_references(needs, needs->all.items[i]);
    return result;
}

rm_result rm_list_needs(rm_manager *rm, const char *name, bool (*visit)(const rm_need *need, void *user), void *user)
{
    if (!rm || !name || !visit)
        return rm_fail(RM_ERR_ARGUMENT, "rm_list_needs needs a manager, a name and a visit function");
    rmi_progress progress = {0};
    rmi_needs needs = rmi_needs_start(rm, &progress);
    needs.may_download = true;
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
