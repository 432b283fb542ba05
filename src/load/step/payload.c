/* What a callback makes: its data, the memory for that, its parts, and a finalize's state. It runs without the lock. */
#include "base/os/pages.h"
#include "load/step/step.h"

#define LEAST_PREFAULTED ((size_t)64 << 10)
#define MOST_PREFAULTED ((size_t)16 << 20) /* since the size may be a damaged file's claim */

static rmi_payload *payload_of(rm_load *load)
{
    return load->attempt.finalizing ? &rmi_load_product(load)->final : &rmi_load_product(load)->loaded;
}

/* A loader nearly always fills what it allocates, and the page faults would cost more than the filling. But that is a
 * guess, so a host's memory, which may be of any kind, is left alone. So is a finalize's, which may work in slices. */
static void prefault_data(const rm_load *load, const rm_allocator *allocator, void *memory, size_t size)
{
    if (size >= LEAST_PREFAULTED && !load->attempt.finalizing &&
        allocator->alloc == rmi_allocator_or_default(NULL).alloc)
        rmi_prepare_pages(memory, size < MOST_PREFAULTED ? size : MOST_PREFAULTED);
}

void *rm_load_alloc(rm_load *load, size_t size)
{
    if (!rmi_check_load(load))
        return NULL;
    const rm_allocator *allocator = &load->scheduler->store->allocator;
    const rm_allocator *data_allocator = rmi_type_allocator(load->type, load->request.unique);
    rmi_payload *payload = payload_of(load);
    size += size == 0;
    rmi_data_block *block = RMI_NEW(allocator, rmi_data_block);
    void *memory = block ? rmi_alloc(data_allocator, size) : NULL;
    if (!memory) {
        if (block && (load->request.unique ? load->type->own_unique_allocator : load->type->own_allocator))
            load->attempt.memory.wanted = size;
        RMI_DELETE(allocator, block);
        return NULL;
    }
    *block = (rmi_data_block){payload->blocks, memory, size};
    payload->blocks = block;
    payload->block_bytes += size;
    prefault_data(load, data_allocator, memory, size);
    return memory;
}

void rm_load_set_data(rm_load *load, void *data, size_t extra_bytes)
{
    if (!rmi_check_load(load))
        return;
    rmi_payload *payload = payload_of(load);
    /* A finalize that sets the loader's data again only says how large it has become. */
    if (data && data == rmi_load_product(load)->loaded.data) {
        rmi_load_product(load)->final.data = NULL;
        rmi_load_product(load)->final.extra_bytes = 0;
        payload = &rmi_load_product(load)->loaded;
    }
    payload->data = data;
    payload->extra_bytes = extra_bytes;
}

void *rm_load_data(rm_load *load)
{
    return rmi_check_load(load) ? rmi_version_data(load->links->draft) : NULL;
}

void rm_load_set_unload(rm_load *load, void (*unload)(void *data, void *user), void *user)
{
    if (!rmi_check_load(load))
        return;
    payload_of(load)->unloader.unload = unload;
    payload_of(load)->unloader.user = user;
}

rm_result rm_load_add_part(rm_load *load, const char *part, rm_type type, void *data)
{
    if (!rmi_check_load(load) || !rmi_type_check(load->scheduler->store, type))
        return RM_ERR_ARGUMENT;
    if (!part || !*part || !data)
        return rm_fail(RM_ERR_ARGUMENT, "a part needs a name and data");
    return rmi_version_add_part(load->scheduler->store, load->links->draft, part, type, data, load->attempt.finalizing);
}

uint32_t rm_load_time_left(rm_load *load)
{
    if (!rmi_check_load(load))
        return 0;
    if (load->deadline_us == RMI_NO_DEADLINE)
        return RM_FOREVER;
    uint64_t now_us = rmi_now_us();
    return load->deadline_us > now_us ? (uint32_t)(load->deadline_us - now_us) : 0;
}

void rm_load_set_state(rm_load *load, void *state, void (*cancel)(void *state, bool device_lost, void *user),
                       void *user)
{
    if (!rmi_check_load(load))
        return;
    if (load->attempt.finalizing)
        rmi_load_product(load)->unfinished = (rmi_finalize_state){state, cancel, user};
    else
        rm_fail(RM_ERR_ARGUMENT, "only a finalize has a state; a loader's data persists by itself");
}

void *rm_load_state(rm_load *load)
{
    return rmi_check_load(load) ? rmi_load_product(load)->unfinished.state : NULL;
}
