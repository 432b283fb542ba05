/* The registry of loaders. Each type has a list that only ever grows at its front, so reading it takes no lock. */
#include "load/core/core.h"

#include "base/os/file.h"

#include <string.h>

#define LABELS 4

static void list_labels(rm_loader_desc *desc, const char **labels[LABELS])
{
    labels[0] = &desc->mimetype;
    labels[1] = &desc->subsystem;
    labels[2] = &desc->extensions;
    labels[3] = &desc->cooked;
}

rm_result rmi_loader_add(rmi_scheduler *scheduler, const rm_loader_desc *desc)
{
    if (!desc || !desc->load)
        return rm_fail(RM_ERR_ARGUMENT, "a loader needs a load function");
    if (desc->type != RM_ANY_TYPE && !rmi_type_check(scheduler->store, desc->type))
        return RM_ERR_ARGUMENT;
    rm_loader_desc copy = *desc;
    const char **labels[LABELS];
    list_labels(&copy, labels);
    size_t size = sizeof(rmi_loader);
    for (int i = 0; i < LABELS; i++) {
        if (*labels[i] && !**labels[i])
            *labels[i] = NULL;
        size += *labels[i] ? strlen(*labels[i]) + 1 : 0;
    }
    rmi_loader *loader = rmi_alloc_zeroed(&scheduler->store->allocator, 1, size);
    if (!loader)
        return RM_ERR_NO_MEMORY;
    char *strings = (char *)(loader + 1);
    for (int i = 0; i < LABELS; i++) {
        if (*labels[i]) {
            *labels[i] = memcpy(strings, *labels[i], strlen(*labels[i]) + 1);
            strings += strlen(strings) + 1;
        }
    }
    rm_type list = desc->type == RM_ANY_TYPE ? 0 : desc->type;
    loader->desc = copy;
    loader->size = size;
    loader->earlier = rmi_atomic_load_relaxed(&scheduler->registry.loaders[list]);
    rmi_atomic_store_release(&scheduler->registry.loaders[list], loader);
    if (desc->no_file)
        rmi_atomic_store_relaxed(&scheduler->registry.has_fileless, true);
    return RM_OK;
}

static const rmi_loader *skip_removed(rmi_loader *loader)
{
    while (loader && rmi_atomic_load_relaxed(&loader->removed))
        loader = loader->earlier;
    return loader;
}

const rmi_loader *rmi_first_loader(rmi_scheduler *scheduler, rm_type type)
{
    return skip_removed(rmi_atomic_load_acquire(&scheduler->registry.loaders[type]));
}

const rmi_loader *rmi_next_loader(const rmi_loader *loader)
{
    return skip_removed(loader->earlier);
}

size_t rmi_loaders_remove(rmi_scheduler *scheduler, const void *user)
{
    size_t count = 0;
    for (rm_type type = 0; type <= RM_MAX_TYPES; type++) {
        for (rmi_loader *loader = rmi_atomic_load_acquire(&scheduler->registry.loaders[type]); loader;
             loader = loader->earlier)
            count += loader->desc.user == user && !rmi_atomic_exchange(&loader->removed, true);
    }
    return count;
}

void rmi_loaders_free(rmi_scheduler *scheduler)
{
    for (rm_type type = 0; type <= RM_MAX_TYPES; type++) {
        for (rmi_loader *loader = rmi_atomic_load_acquire(&scheduler->registry.loaders[type]), *earlier; loader;
             loader = earlier) {
            earlier = loader->earlier;
            rmi_free(&scheduler->store->allocator, loader, loader->size);
        }
    }
}

bool rmi_label_is(const char *label, const char *wanted)
{
    return label && rmi_compare_folded(label, wanted) == 0;
}

size_t rmi_extension_claimed(const rmi_loader *loader, const char *name)
{
    size_t name_length = strlen(name), longest = 0, length;
    const char *list = loader->desc.extensions, *item;
    /* People write "png;jpg", but also ".png, *.jpg". */
    while (rmi_next_item(&list, ";, ", &item, &length)) {
        size_t skipped = strspn(item, "*.");
        item += skipped;
        length -= skipped;
        if (length > longest && length < name_length && name[name_length - length - 1] == '.' &&
            rmi_compare_folded_n(name + name_length - length, item, length) == 0)
            longest = length;
    }
    return longest;
}

size_t rmi_type_claims(rmi_scheduler *scheduler, rm_type type, const char *name)
{
    size_t longest = 0;
    RMI_EACH_LOADER (loader, scheduler, type) {
        size_t length = rmi_extension_claimed(loader, name);
        longest = length > longest ? length : longest;
    }
    return longest;
}

bool rmi_serves_subsystem(const rmi_loader *loader, const rm_request *request)
{
    return !request->subsystem || rmi_label_is(loader->desc.subsystem, request->subsystem);
}

const rmi_loader *rmi_loader_by_name(rmi_scheduler *scheduler, rm_type type, const rm_request *request, bool has_file)
{
    const rmi_loader *by_extension = NULL, *for_anything = NULL;
    size_t longest = 0;
    RMI_EACH_LOADER (loader, scheduler, type) {
        if (!rmi_serves_subsystem(loader, request) || (has_file && loader->desc.no_file))
            continue;
        if (request->mimetype) {
            if (rmi_label_is(loader->desc.mimetype, request->mimetype))
                return loader;
            continue;
        }
        size_t length = rmi_extension_claimed(loader, request->name);
        if (length > longest) {
            longest = length;
            by_extension = loader;
        }
        if (!for_anything && !loader->desc.probe && !loader->desc.extensions)
            for_anything = loader;
    }
    return by_extension ? by_extension : for_anything;
}

const rmi_loader *rmi_fileless_loader(rmi_scheduler *scheduler, const rm_request *request)
{
    if (!rmi_atomic_load_relaxed(&scheduler->registry.has_fileless))
        return NULL;
    const rmi_loader *loader = rmi_loader_by_name(scheduler, request->type, request, false);
    if (!loader)
        loader = rmi_loader_by_name(scheduler, 0, request, false);
    return loader && loader->desc.no_file ? loader : NULL;
}

/* The longer extension wins, and of two equal ones, the one that doesn't yield. 0 if the type has no claim. */
static size_t claim_strength(rmi_scheduler *scheduler, rm_type type, const char *name)
{
    size_t strongest = 0;
    RMI_EACH_LOADER (loader, scheduler, type) {
        size_t length = rmi_extension_claimed(loader, name);
        size_t strength = length ? length * 2 + !loader->desc.yields_extensions : 0;
        strongest = strength > strongest ? strength : strongest;
    }
    return strongest;
}

rm_type rmi_type_for_name(rmi_scheduler *scheduler, const char *name)
{
    if (rmi_is_os_metadata_file(name)) {
        rm_fail(RM_ERR_NOT_FOUND, "\"%s\" is a file that macOS or Windows keeps for itself", name);
        return 0;
    }
    rm_type found = 0, rival = 0;
    size_t strongest = 0;
    for (rm_type type = 1; rmi_type_at(scheduler->store, type); type++) {
        size_t strength = claim_strength(scheduler, type, name);
        if (strength > strongest) {
            strongest = strength;
            found = type;
            rival = 0;
        } else if (strength && strength == strongest) {
            rival = type;
        }
    }
    if (!found)
        rm_fail(RM_ERR_NOT_FOUND, "no loader claims the extension of \"%s\"", name);
    else if (rival)
        rm_fail(RM_ERR_AMBIGUOUS, "both %s and %s claim the extension of \"%s\"; name the type",
                rmi_type_at(scheduler->store, found)->desc.name, rmi_type_at(scheduler->store, rival)->desc.name, name);
    return rival ? 0 : found;
}
