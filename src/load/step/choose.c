/* Choosing the loader for a file, or saying why there is none. All of it runs without the lock. */
#include "base/error.h"
#include "load/step/step.h"

#include <string.h>

#define FOR_ANY_TYPE 0 /* the list of the loaders that serve every type */

static const char *cooked_format(const rm_load *load)
{
    return rmi_stream_info(load->file.stream)->cooked;
}

static rm_bytes head_of(const rm_load *load)
{
    rm_bytes head = load->file.contents.bytes;
    head.size = head.size < RMI_HEAD_SIZE ? head.size : RMI_HEAD_SIZE;
    return head;
}

rmi_choice_needs rmi_choice_needs_of(rm_load *load)
{
    rmi_choice_needs needs = {0};
    if (load->request.mimetype || cooked_format(load))
        return needs;
    const rm_type lists[] = {load->type->id, FOR_ANY_TYPE};
    for (size_t i = 0; i < 2; i++) {
        RMI_EACH_LOADER (loader, load->scheduler, lists[i]) {
            if (!rmi_serves_subsystem(loader, &load->request))
                continue;
            needs.head |= loader->desc.probe != NULL;
            needs.main_thread |= loader->desc.probe && loader->desc.main_thread;
            needs.may_stream |= loader->desc.stream;
        }
    }
    return needs;
}

static bool probe_accepts(rm_load *load, const rmi_loader *loader)
{
    return loader->desc.probe && !loader->desc.no_file && load->file.contents.bytes.data &&
           (!loader->desc.main_thread || rmi_scheduler_on_lane(load->scheduler, RMI_MAIN_LANE)) &&
           loader->desc.probe(head_of(load), loader->desc.user);
}

static const rmi_loader *choose_in(rm_load *load, rm_type list)
{
    RMI_EACH_LOADER (loader, load->scheduler, list) {
        if (!load->request.mimetype && rmi_serves_subsystem(loader, &load->request) && probe_accepts(load, loader))
            return loader;
    }
    return rmi_loader_by_name(load->scheduler, list, &load->request, true);
}

/* Of the loaders that read a cooked format, the one that the request's mimetype or the file's extension points to, else
 * the latest. */
static const rmi_loader *choose_cooked_in(rm_load *load, rm_type list)
{
    const rmi_loader *best = NULL;
    size_t longest = 0;
    RMI_EACH_LOADER (loader, load->scheduler, list) {
        if (!rmi_serves_subsystem(loader, &load->request) || !rmi_label_is(loader->desc.cooked, cooked_format(load)))
            continue;
        if (load->request.mimetype && rmi_label_is(loader->desc.mimetype, load->request.mimetype))
            return loader;
        size_t length = rmi_extension_claimed(loader, load->request.name);
        if (!best || length > longest) {
            best = loader;
            longest = length;
        }
    }
    return best;
}

static rm_result choose_for_cooked(rm_load *load)
{
    const rmi_loader *chosen = choose_cooked_in(load, load->type->id);
    load->attempt.loader = chosen ? chosen : choose_cooked_in(load, FOR_ANY_TYPE);
    if (load->attempt.loader)
        return RM_OK;
    return rm_fail(RM_ERR_UNSUPPORTED,
                   "it was cooked to \"%s\", which no loader of %s reads; name that format in a loader's `cooked`, or "
                   "pack the file without cooking",
                   cooked_format(load), load->type->desc.name);
}

/* For the message: a loader of any type that recognises the file, by its content if possible, else by its name. */
static const rmi_loader *find_other_loader(rm_load *load)
{
    const rmi_loader *by_name = NULL;
    for (rm_type type = 1; rmi_type_at(load->scheduler->store, type); type++) {
        RMI_EACH_LOADER (loader, load->scheduler, type) {
            if (!load->request.mimetype && probe_accepts(load, loader))
                return loader;
            bool claims = load->request.mimetype ? rmi_label_is(loader->desc.mimetype, load->request.mimetype)
                                                 : rmi_extension_claimed(loader, load->request.name) > 0;
            if (claims && (!by_name || type == load->type->id))
                by_name = loader;
        }
    }
    return by_name;
}

static void describe_file(const rm_load *load, const rmi_loader *other, rmi_text *text)
{
    const char *mimetype = load->request.mimetype ? load->request.mimetype : other ? other->desc.mimetype : NULL;
    const char *extension = strrchr(load->request.name, '.');
    if (mimetype)
        rmi_text_printf(text, "%s", mimetype);
    else if (extension && !strchr(extension, '/'))
        rmi_text_printf(text, "%s files", extension);
    else
        rmi_text_printf(text, "this file");
}

/* The label of a loader that this request chooses by; NULL if it has none. */
static const char *deciding_label(const rm_load *load, const rmi_loader *loader)
{
    return load->request.mimetype ? loader->desc.mimetype : loader->desc.extensions;
}

/* Whether no loader that comes before this one has the same label. */
static bool is_first_with_label(rm_load *load, const rmi_loader *loader)
{
    RMI_EACH_LOADER (other, load->scheduler, load->type->id) {
        if (rmi_label_is(deciding_label(load, other), deciding_label(load, loader)))
            return other == loader;
    }
    return false;
}

static void list_what_is_read(rm_load *load, rmi_text *text)
{
    const char *separator = "; its loaders read ";
    RMI_EACH_LOADER (loader, load->scheduler, load->type->id) {
        if (deciding_label(load, loader) && is_first_with_label(load, loader)) {
            rmi_text_printf(text, "%s%s", separator, deciding_label(load, loader));
            separator = ", ";
        }
    }
    if (!rmi_first_loader(load->scheduler, load->type->id))
        rmi_text_printf(text, "; the type has no loaders, so call rm_register_loader");
}

static rm_result fail_no_loader(rm_load *load)
{
    char buffer[RMI_MESSAGE_SIZE / 2];
    rmi_text text = rmi_text_fixed(buffer, sizeof buffer);
    const rmi_loader *other = find_other_loader(load);
    rmi_text_printf(&text, "no loader ");
    if (load->request.subsystem)
        rmi_text_printf(&text, "of subsystem \"%s\" ", load->request.subsystem);
    rmi_text_printf(&text, "reads ");
    describe_file(load, other, &text);
    rmi_text_printf(&text, " as %s", load->type->desc.name);
    if (!other)
        list_what_is_read(load, &text);
    else if (other->desc.type != load->type->id)
        rmi_text_printf(&text, "; there is one for %s",
                        rmi_type_at(load->scheduler->store, other->desc.type)->desc.name);
    else if (other->desc.subsystem)
        rmi_text_printf(&text, "; there is one of subsystem \"%s\"", other->desc.subsystem);
    else
        rmi_text_printf(&text, "; there is one with no subsystem");
    return rm_fail(RM_ERR_NO_LOADER, "%s", buffer);
}

rm_result rmi_choose_loader(rm_load *load)
{
    if (cooked_format(load))
        return choose_for_cooked(load);
    const rmi_loader *chosen = choose_in(load, load->type->id);
    load->attempt.loader = chosen ? chosen : choose_in(load, FOR_ANY_TYPE);
    return load->attempt.loader ? RM_OK : fail_no_loader(load);
}

const rm_loader_desc *rm_load_loader(rm_load *load)
{
    return rmi_check_load(load) && load->attempt.loader ? &load->attempt.loader->desc : NULL;
}

const char *rm_load_cooked_format(rm_load *load)
{
    return load && load->file.stream ? cooked_format(load) : NULL;
}
