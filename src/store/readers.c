/* The index from a file to what was made from it. */
#include "store/readers.h"

#include <string.h>

void rmi_readers_init(rmi_readers *readers, const rm_allocator *allocator)
{
    readers->allocator = allocator;
    rmi_list_init(&readers->files);
    rmi_list_init(&readers->choices);
    rmi_list_init(&readers->cursors);
}

void rmi_readers_free(rmi_readers *readers)
{
    for (size_t i = 0; i < readers->mounts.capacity; i++)
        rmi_free(readers->allocator, readers->mounts.entries[i].value, sizeof(rmi_mount_readers));
    rmi_map_free(readers->allocator, &readers->mounts);
    rmi_big_map_free(readers->allocator, &readers->names[0]);
    rmi_big_map_free(readers->allocator, &readers->names[1]);
    rmi_big_map_free(readers->allocator, &readers->first_variants);
    rmi_big_map_free(readers->allocator, &readers->other_variants);
}

/* ---- Cursors ---- */

void rmi_cursor_open(rmi_readers *readers, rmi_reader_cursor *cursor, rmi_link *list)
{
    cursor->list = list;
    cursor->at = list->previous;
    rmi_list_append(&readers->cursors, &cursor->link);
}

rmi_link *rmi_cursor_next(rmi_reader_cursor *cursor)
{
    rmi_link *item = cursor->at;
    if (item == cursor->list)
        return NULL;
    cursor->at = item->previous;
    return item;
}

void rmi_cursor_close(rmi_reader_cursor *cursor)
{
    rmi_list_remove(&cursor->link);
    cursor->list = cursor->at = NULL;
}

/* Takes an item out of a list that cursors may be in. */
static void unlist(rmi_readers *readers, rmi_link *item)
{
    RMI_EACH (link, &readers->cursors) {
        rmi_reader_cursor *cursor = RMI_ITEM(link, rmi_reader_cursor, link);
        if (cursor->at == item)
            cursor->at = item->previous;
    }
    rmi_list_remove(item);
}

/* ---- Names and inputs ---- */

static size_t name_size(const char *name)
{
    return offsetof(rmi_read_name, name) + strlen(name) + 1;
}

static size_t input_size(const char *name, rm_type virtual_type)
{
    return sizeof(rmi_input) + (virtual_type ? strlen(name) + 1 : 0);
}

static rmi_read_name *find_or_add_name(rmi_readers *readers, const char *text, rm_id id, bool is_choice)
{
    rmi_read_name *name = rmi_readers_find(readers, id, is_choice);
    if (name)
        return name;
    name = rmi_alloc(readers->allocator, name_size(text));
    if (!name || !rmi_big_map_put(readers->allocator, &readers->names[is_choice], id, name)) {
        rmi_free(readers->allocator, name, name_size(text));
        return NULL;
    }
    memset(name, 0, offsetof(rmi_read_name, name));
    name->id = id;
    name->is_choice = is_choice;
    memcpy(name->name, text, strlen(text) + 1);
    rmi_list_init(&name->inputs);
    rmi_list_append(is_choice ? &readers->choices : &readers->files, &name->link);
    return name;
}

rmi_input *rmi_input_create(rmi_readers *readers, const char *name, rm_id id, rm_type virtual_type)
{
    size_t size = input_size(name, virtual_type);
    rmi_input *input = rmi_alloc(readers->allocator, size);
    rmi_read_name *listed = input ? find_or_add_name(readers, name, id, virtual_type != 0) : NULL;
    if (!listed) {
        rmi_free(readers->allocator, input, size);
        return NULL;
    }
    *input = (rmi_input){.name = listed, .virtual_type = virtual_type};
    memcpy(input->virtual_name, name, size - sizeof *input);
    rmi_list_append(&listed->inputs, &input->of_name);
    return input;
}

void rmi_input_destroy(rmi_readers *readers, rmi_input *input)
{
    rmi_read_name *name = input->name;
    unlist(readers, &input->of_mount);
    rmi_list_remove(&input->of_name);
    rmi_free(readers->allocator, input, input_size(input->virtual_name, input->virtual_type));
    if (!rmi_list_empty(&name->inputs))
        return;
    rmi_big_map_remove(&readers->names[name->is_choice], name->id);
    unlist(readers, &name->link);
    rmi_free(readers->allocator, name, name_size(name->name));
}

void rmi_input_set_origin(rmi_readers *readers, rmi_input *input, rmi_origin origin)
{
    bool moved = origin.mount.bits != input->origin.mount.bits;
    input->origin = origin;
    if (!moved)
        return;
    unlist(readers, &input->of_mount);
    rmi_mount_readers *mount = rmi_map_get(&readers->mounts, origin.mount.bits);
    if (mount)
        rmi_list_append(&mount->inputs, &input->of_mount);
}

/* ---- Variants ---- */

bool rmi_readers_add_variant(rmi_readers *readers, rmi_resource *variant, const char *name, rm_id id)
{
    if (!rmi_big_map_get(&readers->first_variants, id))
        return rmi_big_map_put(readers->allocator, &readers->first_variants, id, variant);
    rmi_input *input = rmi_input_create(readers, name, id, 0);
    if (!input)
        return false;
    input->variant = variant;
    if (rmi_big_map_put(readers->allocator, &readers->other_variants, (uintptr_t)variant, input))
        return true;
    rmi_input_destroy(readers, input);
    return false;
}

void rmi_readers_remove_variant(rmi_readers *readers, rmi_resource *variant, rm_id id)
{
    rmi_input *input = rmi_big_map_remove(&readers->other_variants, (uintptr_t)variant);
    if (input)
        rmi_input_destroy(readers, input);
    else if (rmi_big_map_get(&readers->first_variants, id) == variant)
        rmi_big_map_remove(&readers->first_variants, id);
}

/* ---- Mounts ---- */

static uint64_t run_bit(uint32_t slot)
{
    return UINT64_C(1) << slot / RMI_SLOTS_PER_RUN % 64;
}

static size_t run_word(uint32_t slot)
{
    return slot / RMI_SLOTS_PER_RUN / 64 % RMI_RUN_WORDS;
}

bool rmi_readers_note_mount(rmi_readers *readers, rm_mount mount, uint32_t slot)
{
    rmi_mount_readers *noted = rmi_map_get(&readers->mounts, mount.bits);
    if (!noted) {
        noted = RMI_NEW(readers->allocator, rmi_mount_readers);
        if (!noted || !rmi_map_put(readers->allocator, &readers->mounts, mount.bits, noted)) {
            RMI_DELETE(readers->allocator, noted);
            return false;
        }
        rmi_list_init(&noted->inputs);
    }
    noted->runs[run_word(slot)] |= run_bit(slot);
    return true;
}

uint32_t rmi_readers_next_slot(const rmi_readers *readers, rm_mount mount, uint32_t slot, uint32_t end)
{
    const rmi_mount_readers *noted = rmi_map_get(&readers->mounts, mount.bits);
    while (noted && slot < end) {
        uint64_t word = noted->runs[run_word(slot)];
        if (word & run_bit(slot))
            return slot;
        uint32_t stride = word ? RMI_SLOTS_PER_RUN : RMI_SLOTS_PER_RUN * 64;
        slot += stride - slot % stride;
    }
    return end;
}

void rmi_readers_forget_mount(rmi_readers *readers, rm_mount mount)
{
    rmi_mount_readers *noted = rmi_map_remove(&readers->mounts, mount.bits);
    if (!noted)
        return;
    RMI_EACH (link, &readers->cursors) {
        rmi_reader_cursor *cursor = RMI_ITEM(link, rmi_reader_cursor, link);
        if (cursor->list == &noted->inputs)
            cursor->list = cursor->at = NULL;
    }
    /* The inputs that are left stay linked to each other, and each unlinks itself as usual. */
    rmi_list_remove(&noted->inputs);
    RMI_DELETE(readers->allocator, noted);
}
