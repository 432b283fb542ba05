/* Turning a bank into the bytes of its file. */
#include "bank/saved.h"
#include "store/resource.h"
#include "store/version.h"
#include "store/walk.h"

#include "base/hash.h"

typedef struct snapshot {
    rmi_store *store;
    rmi_bank_image *image;
    rmi_walk resources; /* the members of all groups, each once, in their order in the file */
} snapshot;

static bool list_resources(snapshot *s, const rmi_bank *bank)
{
    RMI_EACH (group, &bank->groups) {
        RMI_EACH (member, &RMI_ITEM(group, rmi_group, link)->members)
            rmi_walk_add(&s->resources, rmi_member_resource(member));
    }
    return !s->resources.cut_short;
}

static rm_result check_contents(rmi_store *store, rmi_resource *resource)
{
    const rm_type_desc *desc = &rmi_resource_type(store, resource)->desc;
    if (!desc->save || !desc->restore) {
        char buffer[2 * RM_MAX_NAME];
        rmi_text text = rmi_text_fixed(buffer, sizeof buffer);
        rmi_resource_describe(store, resource, &text);
        return rm_fail(RM_ERR_UNSUPPORTED, "%s is %s, so its type needs both a save and a restore hook", buffer,
                       rmi_record_of(resource)->flags & RMI_UNIQUE ? "unique" : "adopted");
    }
    /* A failed member fails the save: leaving it out would lose data that the old file may still have. */
    rm_result status = rmi_resource_status(resource);
    return status > RM_PENDING ? rmi_resource_fail_as(store, resource) : status;
}

static rm_result keep_contents(snapshot *s)
{
    rm_result outcome = RM_OK;
    for (size_t i = 0; i < s->resources.count; i++) {
        rmi_resource *resource = s->resources.visits[i].resource;
        if (!rmi_is_saved_whole(resource))
            continue;
        rm_result result = check_contents(s->store, resource);
        if (result > RM_PENDING)
            return result;
        if (result == RM_PENDING) {
            outcome = RM_PENDING;
            continue;
        }
        rmi_version *version = rmi_current_of(resource);
        rmi_kept_version kept = {version, rmi_version_data(version), rmi_resource_handle(resource)};
        if (!RMI_PUSH(&s->store->allocator, &s->image->kept, kept))
            return RM_ERR_NO_MEMORY;
        rmi_version_pin(s->store, version);
    }
    return outcome;
}

static void write_resource(snapshot *s, rmi_resource *resource)
{
    rm_writer *file = &s->image->file;
    const rmi_record *record = rmi_record_of(resource);
    rmi_saved_kind kind = record->flags & RMI_UNIQUE ? RMI_SAVED_UNIQUE : RMI_SAVED_ADOPTED;
    rm_write_u8(file, (uint8_t)(rmi_is_saved_whole(resource) ? kind : RMI_SAVED_SHARED));
    const rmi_resource_links *links = rmi_links_if_any(resource);
    rm_write_u64(file, links ? links->own_id : 0);

    rm_request request = rmi_resource_request(resource);
    const char *type = rmi_resource_type(s->store, resource)->desc.name;
    const char *strings[] = {type,           request.name,     links ? links->urls : NULL,
                             request.params, request.mimetype, request.subsystem,
                             request.part};
    for (size_t i = 0; i < sizeof strings / sizeof *strings; i++)
        rm_write_string(file, strings[i] ? strings[i] : "");
}

static void write_group(snapshot *s, const rmi_group *group)
{
    rm_writer *file = &s->image->file;
    rm_write_string(file, group->name);
    rm_write_i32(file, group->priority);
    rm_write_count(file, group->member_count);
    RMI_EACH (link, &group->members)
        rm_write_u32(file, (uint32_t)(rmi_walk_find(&s->resources, rmi_member_resource(link)) - s->resources.visits));
}

static rm_result write_tables(snapshot *s, const rmi_bank *bank)
{
    rm_writer *file = &s->image->file;
    rm_write_bytes(file, RMI_BANK_MAGIC, RMI_BANK_MAGIC_SIZE);
    rm_write_u32(file, RMI_BANK_VERSION);
    rm_write_u64(file, 0); /* the size, once it is known */
    rm_write_string(file, bank->name);
    rm_write_string(file, bank->type == RM_ANY_TYPE ? "" : rmi_type_at(s->store, bank->type)->desc.name);
    rm_write_count(file, s->resources.count);
    for (size_t i = 0; i < s->resources.count; i++)
        write_resource(s, s->resources.visits[i].resource);
    rm_write_count(file, bank->groups_by_id.count);
    RMI_EACH (link, &bank->groups)
        write_group(s, RMI_ITEM(link, rmi_group, link));
    return rm_writer_status(file);
}

rm_result rmi_bank_snapshot(rmi_store *store, const rmi_bank *bank, rmi_bank_image *image)
{
    snapshot s = {.store = store, .image = image};
    rmi_walk_begin(&s.resources, store, RMI_WALK_DOWN, SIZE_MAX);
    image->file = rm_writer_growing(&store->allocator);
    rm_result result = list_resources(&s, bank) ? keep_contents(&s) : RM_ERR_NO_MEMORY;
    if (result == RM_OK)
        result = write_tables(&s, bank);
    rmi_walk_end(&s.resources);
    return result;
}

void rmi_bank_image_free(rmi_store *store, rmi_bank_image *image)
{
    for (size_t i = 0; i < image->kept.count; i++)
        rmi_version_release(store, image->kept.items[i].version);
    RMI_ARRAY_FREE(&store->allocator, &image->kept);
    rm_writer_free(&image->file);
}

void rmi_bank_image_add_contents(rmi_bank_image *image, rm_bytes contents)
{
    rm_write_count(&image->file, contents.size);
    rm_write_bytes(&image->file, contents.data, contents.size);
}

rm_result rmi_bank_image_seal(rmi_bank_image *image)
{
    rm_writer *file = &image->file;
    if (file->result == RM_OK) {
        rm_writer size = rm_writer_fixed(file->data + RMI_BANK_SIZE_OFFSET, sizeof(uint64_t));
        rm_write_u64(&size, (uint64_t)file->size + RMI_BANK_CHECKSUM_SIZE);
        rm_write_u64(file, rmi_hash_bytes(file->data, file->size));
    }
    return rm_writer_status(file);
}
