/* The memory of embedded files. A holder's finalize may free its loader's memory, and an embedded resource may outlive
 * its holder. So memory that such a file lies in is taken from the holder's version, and shared. */
#include "load/core/core.h"

#include <string.h>

static bool lies_in(rm_bytes inner, rm_bytes outer)
{
    uintptr_t offset = (uintptr_t)inner.data - (uintptr_t)outer.data;
    return outer.data && offset <= outer.size && inner.size <= outer.size - offset;
}

void rmi_shared_bytes_release(void *shared)
{
    rmi_shared_bytes *memory = shared;
    if (rmi_atomic_fetch_sub(&memory->references, 1) > 1)
        return;
    rmi_free(memory->allocator, memory->data.buffer, memory->data.capacity);
    rm_stream_close(memory->data.stream);
    RMI_DELETE(&memory->scheduler->store->allocator, memory);
}

/* The draft goes on reading and counting its kept bytes, but no longer frees them. */
static bool take_kept(rm_load *load, rm_bytes bytes, rmi_shared_bytes *memory)
{
    rmi_file_data *kept = &rmi_load_product(load)->kept;
    if (!lies_in(bytes, kept->bytes))
        return false;
    memory->data = *kept;
    load->file.is_shared = kept->stream && kept->stream == load->file.stream;
    *kept = (rmi_file_data){.bytes = kept->bytes};
    return true;
}

static bool take_block(rm_load *load, rm_bytes bytes, rmi_shared_bytes *memory)
{
    for (rmi_data_block **place = &rmi_load_product(load)->loaded.blocks; *place; place = &(*place)->next) {
        rmi_data_block *block = *place;
        if (!lies_in(bytes, (rm_bytes){block->memory, block->size}))
            continue;
        memory->data = (rmi_file_data){{block->memory, block->size}, block->memory, block->size};
        memory->allocator = rmi_type_allocator(load->type, load->request.unique);
        *place = block->next;
        RMI_DELETE(&load->scheduler->store->allocator, block);
        return true;
    }
    return false;
}

static bool copy(rm_bytes bytes, rmi_shared_bytes *memory)
{
    size_t capacity = bytes.size ? bytes.size : 1;
    void *buffer = rmi_alloc(memory->allocator, capacity);
    if (buffer && bytes.size)
        memcpy(buffer, bytes.data, bytes.size);
    memory->data = (rmi_file_data){{buffer, bytes.size}, buffer, capacity};
    return buffer != NULL;
}

/* Gives the embedded file its memory, with a reference. False without memory. */
static bool find_memory(rm_load *load, rmi_embedded *embedded)
{
    rmi_product *product = rmi_load_product(load);
    for (embedded->memory = product->shared; embedded->memory; embedded->memory = embedded->memory->next) {
        if (lies_in(embedded->bytes, embedded->memory->data.bytes)) {
            rmi_atomic_fetch_add(&embedded->memory->references, 1);
            return true;
        }
    }
    const rm_allocator *allocator = &load->scheduler->store->allocator;
    rmi_shared_bytes *memory = embedded->memory = RMI_NEW(allocator, rmi_shared_bytes);
    if (!memory)
        return false;
    memory->scheduler = load->scheduler;
    memory->allocator = allocator;
    if (take_kept(load, embedded->bytes, memory) || take_block(load, embedded->bytes, memory)) {
        rmi_atomic_store_relaxed(&memory->references, 2);
        memory->next = product->shared;
        product->shared = memory;
        return true;
    }
    if (!copy(embedded->bytes, memory)) {
        RMI_DELETE(allocator, memory);
        return false;
    }
    rmi_atomic_store_relaxed(&memory->references, 1);
    embedded->bytes = memory->data.bytes;
    embedded->is_counted = true;
    return true;
}

rmi_embedded *rmi_embedded_create(rm_load *load, rm_bytes bytes)
{
    const rm_allocator *allocator = &load->scheduler->store->allocator;
    rmi_embedded *embedded = RMI_NEW(allocator, rmi_embedded);
    if (!embedded)
        return NULL;
    embedded->bytes = bytes;
    embedded->trusted = load->file.stream && rmi_stream_trusted(load->file.stream);
    embedded->is_counted = load->type->desc.finalize != NULL; /* which is likely to free the holder's share */
    if (find_memory(load, embedded))
        return embedded;
    RMI_DELETE(allocator, embedded);
    return NULL;
}

void rmi_embedded_free(rmi_scheduler *scheduler, rmi_embedded *embedded)
{
    rmi_shared_bytes_release(embedded->memory);
    RMI_DELETE(&scheduler->store->allocator, embedded);
}
