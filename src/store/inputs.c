/* Sets of inputs: recording what a load read, and telling why it failed. */
#include "store/inputs.h"
#include "base/error.h"

#include <string.h>

#define RECENT_READS 64 /* how far back a name is looked for; to record one twice only costs memory */
#define FREED_AT_ONCE 128

rmi_inputs *rmi_inputs_create(rmi_store *store, rm_handle owner)
{
    rmi_inputs *inputs = RMI_NEW(&store->allocator, rmi_inputs);
    if (!inputs)
        return NULL;
    inputs->users = 1;
    inputs->handle = owner;
    rmi_list_init(&inputs->included_by);
    return inputs;
}

static void drop_user(rmi_store *store, rmi_inputs *inputs)
{
    RMI_ASSERT(inputs->users > 0);
    if (--inputs->users > 0)
        return;
    if (inputs->watched) {
        inputs->watched->watch = NULL;
        store->inputs.watches--;
    }
    rmi_list_append(&store->inputs.unused, &inputs->work);
}

static void drop_inclusion(rmi_store *store, rmi_inclusion *inclusion)
{
    rmi_list_remove(&inclusion->link);
    drop_user(store, inclusion->inner);
}

/* Frees one piece of an unused set: an inclusion, an input or, last, the set itself. */
static void free_piece(rmi_store *store, rmi_inputs *inputs)
{
    rmi_inclusion *inclusion = inputs->includes;
    rmi_input *input = inputs->first;
    if (inclusion) {
        inputs->includes = inclusion->next;
        drop_inclusion(store, inclusion);
        RMI_DELETE(&store->allocator, inclusion);
    } else if (input) {
        inputs->first = input->next;
        rmi_input_destroy(&store->readers, input);
    } else {
        if (inputs->failure.cause.inner)
            drop_inclusion(store, &inputs->failure.cause);
        rmi_list_remove(&inputs->work);
        rmi_map_free(&store->allocator, &inputs->failure.cycle);
        rmi_free_string(&store->allocator, inputs->failure.text);
        rmi_free_string(&store->allocator, inputs->failure.missing_name);
        RMI_DELETE(&store->allocator, inputs);
    }
}

bool rmi_inputs_free_some(rmi_store *store)
{
    int freed = 0;
    for (; freed < FREED_AT_ONCE && !rmi_list_empty(&store->inputs.unused); freed++)
        free_piece(store, RMI_ITEM(store->inputs.unused.previous, rmi_inputs, work));
    return freed > 0;
}

void rmi_inputs_release(rmi_store *store, rmi_inputs *inputs)
{
    if (!inputs)
        return;
    drop_user(store, inputs);
    rmi_inputs_free_some(store);
}

static rmi_input *find_recent(const rmi_inputs *inputs, const rmi_read *read)
{
    rmi_input *input = inputs->first;
    for (int i = 0; input && i < RECENT_READS; i++, input = input->next) {
        if (input->name->id == read->id && input->virtual_type == read->virtual_type &&
            (!read->virtual_type || strcmp(input->virtual_name, read->name) == 0))
            return input;
    }
    return NULL;
}

rmi_input *rmi_inputs_add(rmi_store *store, rmi_inputs *inputs, rmi_read read)
{
    RMI_ASSERT_LOCKED(&store->mutex);
    rmi_input *input = find_recent(inputs, &read);
    if (input && !input->pending) {
        input->unsteady |= input->origin.mount.bits != read.origin.mount.bits;
        return input;
    }
    if (!input) {
        input = rmi_input_create(&store->readers, read.name, read.id, read.virtual_type);
        if (!input)
            return NULL;
        input->owner = inputs;
        input->next = inputs->first;
        inputs->first = input;
    }
    rmi_input_set_origin(&store->readers, input, read.origin);
    input->pending = read.pending;
    return input;
}

bool rmi_inputs_copy(rmi_store *store, rmi_inputs *inputs, const rmi_inputs *other)
{
    for (const rmi_input *input = other->first; input; input = input->next) {
        const char *name = input->virtual_type ? input->virtual_name : input->name->name;
        rmi_read read = {name, input->name->id, input->virtual_type, input->origin, input->pending};
        if (!rmi_inputs_add(store, inputs, read))
            return false;
    }
    return true;
}

static void link_inclusion(rmi_inclusion *inclusion, rmi_inputs *outer, rmi_inputs *inner)
{
    inclusion->outer = outer;
    inclusion->inner = inner;
    rmi_list_append(&inner->included_by, &inclusion->link);
    inner->users++;
}

bool rmi_inputs_include(rmi_store *store, rmi_inputs *outer, rmi_inputs *inner)
{
    rmi_inclusion *inclusion = RMI_NEW(&store->allocator, rmi_inclusion);
    if (!inclusion)
        return false;
    link_inclusion(inclusion, outer, inner);
    inclusion->next = outer->includes;
    outer->includes = inclusion;
    return true;
}

void rmi_inputs_close(rmi_store *store, rmi_inputs *inputs, rmi_inputs *cause)
{
    inputs->order = ++store->inputs.closed;
    if (!cause)
        return;
    link_inclusion(&inputs->failure.cause, inputs, cause);
    inputs->failure.root = cause->failure.root ? cause->failure.root : cause;
}

rmi_inputs *rmi_resource_failure(const rmi_resource *resource)
{
    const rmi_resource_links *links = rmi_links_if_any(resource);
    return links && !links->untried && links->inputs && links->inputs->failure.result != RM_OK ? links->inputs : NULL;
}

static const char *text_of(const rmi_inputs *inputs)
{
    return inputs->failure.text ? inputs->failure.text : "(no memory for the message)";
}

void rmi_failure_explain(const rmi_inputs *failure, rmi_text *text)
{
    const size_t room_for_separators = 32;
    const rmi_inputs *root = failure->failure.root;
    rmi_text_append(text, text_of(failure), strlen(text_of(failure)));
    if (!root)
        return;
    size_t length = strlen(text_of(failure)) + strlen(text_of(root));
    for (const rmi_inputs *cause = failure->failure.cause.inner; cause; cause = cause->failure.cause.inner) {
        length += strlen(text_of(cause)) + sizeof ": needs ";
        if (cause != root && length + room_for_separators >= RMI_MESSAGE_SIZE) {
            rmi_text_printf(text, ": ...");
            cause = root;
        }
        rmi_text_printf(text, rm_handle_is_null(cause->handle) ? ": %s" : ": needs %s", text_of(cause));
    }
}

bool rmi_resource_own_read(const rmi_resource *resource, rmi_read *read)
{
    const rmi_record *record = rmi_record_of(resource);
    rmi_key_text key = rmi_resource_key(resource);
    rm_request request = {0};
    rmi_virtual_name pieces;
    rmi_variant_split(key.variant, key.variant_length, &request);
    if ((record->flags & (RMI_ADOPTED | RMI_EMBEDDED)) || !key.name_length || request.part ||
        rmi_name_split_virtual(key.name, &pieces))
        return false;
    *read = (rmi_read){key.name, rmi_resource_name_id(resource), .origin = record->origin};
    return true;
}

bool rmi_variant_track(rmi_store *store, rmi_resource *resource)
{
    rmi_read read;
    return !rmi_resource_key(resource).variant_length || !rmi_resource_own_read(resource, &read) ||
           rmi_readers_add_variant(&store->readers, resource, read.name, read.id);
}

void rmi_variant_untrack(rmi_store *store, rmi_resource *resource)
{
    rmi_read read;
    if (rmi_resource_key(resource).variant_length && rmi_resource_own_read(resource, &read))
        rmi_readers_remove_variant(&store->readers, resource, read.id);
}
