/* Reading a saved bank's bytes, none of which are trusted. */
#include "bank/saved.h"

#include "base/hash.h"

#include <inttypes.h>
#include <string.h>

#define EMPTY_STRING_SIZE 5
#define LEAST_RESOURCE_SIZE (1 + 8 + 7 * EMPTY_STRING_SIZE)
#define LEAST_GROUP_SIZE (EMPTY_STRING_SIZE + 4 + 4)

/* Checks the header and the checksum, and narrows the reader to what lies between them. */
static rm_result check_envelope(rm_reader *reader)
{
    size_t size = reader->size;
    if (size && memcmp(reader->data, RMI_BANK_MAGIC, size < RMI_BANK_MAGIC_SIZE ? size : RMI_BANK_MAGIC_SIZE) != 0)
        return rm_fail(RM_ERR_CORRUPT, "it is not a saved bank");
    rm_read_bytes(reader, RMI_BANK_MAGIC_SIZE);
    uint32_t version = rm_read_u32(reader);
    if (version > RMI_BANK_VERSION)
        return rm_fail(RM_ERR_UNSUPPORTED, "it has format version %" PRIu32 ", and this library reads up to %d",
                       version, RMI_BANK_VERSION);
    uint64_t saved_size = rm_read_u64(reader);
    if (rm_reader_left(reader) < RMI_BANK_CHECKSUM_SIZE)
        return rm_fail(RM_ERR_CORRUPT, "it is cut off after %zu bytes", size);
    if (saved_size != size)
        return rm_fail(RM_ERR_CORRUPT, "it is %s: it has %zu bytes, and should have %" PRIu64,
                       size < saved_size ? "cut off" : "damaged", size, saved_size);
    reader->size -= RMI_BANK_CHECKSUM_SIZE;
    rm_reader checksum = rm_reader_over((rm_bytes){reader->data + reader->size, RMI_BANK_CHECKSUM_SIZE});
    if (version == 0 || rm_read_u64(&checksum) != rmi_hash_bytes(reader->data, reader->size))
        return rm_fail(RM_ERR_CORRUPT, "it is damaged: its checksum doesn't match");
    return RM_OK;
}

/* Whether the text would count as URLs if it stood in brackets after a name. */
static bool is_url_list(const char *urls)
{
    for (const char *at = urls; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            return false;
    }
    return rmi_compare_folded_n(urls, "http://", 7) == 0 || rmi_compare_folded_n(urls, "https://", 8) == 0;
}

rm_result rmi_saved_key(const rmi_saved_resource *resource, rm_type type, rmi_key *key)
{
    if (resource->kind == RMI_SAVED_ADOPTED && !*resource->name) {
        rmi_key_nameless(key, type);
        return RM_OK;
    }
    rm_request request = {.type = type,
                          .name = resource->name,
                          .params = resource->params,
                          .mimetype = resource->mimetype,
                          .subsystem = resource->subsystem,
                          .part = resource->part};
    rm_result result = rmi_key_parse(key, &request, NULL);
    key->name.urls = *resource->urls ? resource->urls : NULL;
    key->name.urls_length = strlen(resource->urls);
    return result;
}

static rm_result read_resource(rm_reader *reader, rmi_saved_resource *resource)
{
    uint8_t kind = rm_read_u8(reader);
    *resource = (rmi_saved_resource){.own_id = rm_read_u64(reader)};
    const char **strings[] = {&resource->type,     &resource->name,      &resource->urls, &resource->params,
                              &resource->mimetype, &resource->subsystem, &resource->part};
    for (size_t i = 0; i < sizeof strings / sizeof *strings; i++)
        *strings[i] = rm_read_string(reader);
    if (rm_reader_status(reader) != RM_OK)
        return RM_ERR_CORRUPT;
    if (kind > RMI_SAVED_ADOPTED || !*resource->type)
        return rm_fail(RM_ERR_CORRUPT, "\"%s\" is of no known kind or type", resource->name);
    resource->kind = (rmi_saved_kind)kind;

    rmi_key key;
    if (rmi_saved_key(resource, 0, &key) != RM_OK)
        return RM_ERR_CORRUPT;
    if ((resource->own_id != 0) != (kind == RMI_SAVED_UNIQUE || !*resource->name))
        return rm_fail(RM_ERR_CORRUPT, "\"%s\" has the wrong kind of id", resource->name);
    if (kind == RMI_SAVED_ADOPTED && (key.variant_length || *resource->urls))
        return rm_fail(RM_ERR_CORRUPT, "\"%s\" is adopted, yet has a request", resource->name);
    if (*resource->urls && !is_url_list(resource->urls))
        return rm_fail(RM_ERR_CORRUPT, "the URLs of \"%s\" are malformed", resource->name);
    return RM_OK;
}

static rm_result read_resources(const rm_allocator *allocator, rm_reader *reader, rmi_saved_bank *bank)
{
    size_t count = rm_read_count(reader, LEAST_RESOURCE_SIZE);
    if (count > RMI_MAX_RESOURCES)
        return rm_fail(RM_ERR_LIMIT, "it has %zu resources, and a manager has %d at most", count, RMI_MAX_RESOURCES);
    rm_result result = RMI_RESERVE(allocator, &bank->resources, count) ? rm_reader_status(reader) : RM_ERR_NO_MEMORY;
    while (result == RM_OK && bank->resources.count < count)
        result = read_resource(reader, &bank->resources.items[bank->resources.count++]);
    return result;
}

/* Resources are listed in the order in which the groups first name them; *named counts those so far. */
static rm_result read_group(rm_reader *reader, rmi_saved_group *group, size_t *named)
{
    group->name = rm_read_string(reader);
    group->priority = rm_read_i32(reader);
    group->members = rm_read_bytes(reader, rm_read_count(reader, sizeof(uint32_t)) * sizeof(uint32_t));
    if (rm_reader_status(reader) != RM_OK || !rm_hash_name(group->name))
        return RM_ERR_CORRUPT;
    for (rm_reader members = rm_reader_over(group->members); rm_reader_left(&members);) {
        uint32_t place = rm_read_u32(&members);
        if (place > *named)
            return rm_fail(RM_ERR_CORRUPT, "group \"%s\" names a resource out of order", group->name);
        *named += place == *named;
    }
    return RM_OK;
}

static rm_result read_groups(const rm_allocator *allocator, rm_reader *reader, rmi_saved_bank *bank)
{
    size_t count = rm_read_count(reader, LEAST_GROUP_SIZE), named = 0;
    rm_result result = RMI_RESERVE(allocator, &bank->groups, count) ? rm_reader_status(reader) : RM_ERR_NO_MEMORY;
    while (result == RM_OK && bank->groups.count < count)
        result = read_group(reader, &bank->groups.items[bank->groups.count++], &named);
    if (result == RM_OK && named != bank->resources.count)
        return rm_fail(RM_ERR_CORRUPT, "its groups name %zu resources, but it has %zu", named, bank->resources.count);
    return result;
}

static rm_result read_contents(rm_reader *reader, rmi_saved_bank *bank)
{
    for (size_t i = 0; i < bank->resources.count; i++) {
        if (bank->resources.items[i].kind != RMI_SAVED_SHARED)
            bank->resources.items[i].contents = rm_read_bytes(reader, rm_read_count(reader, 1));
    }
    if (rm_reader_left(reader))
        return rm_fail(RM_ERR_CORRUPT, "%zu bytes at its end belong to nothing", rm_reader_left(reader));
    return rm_reader_status(reader);
}

rm_result rmi_saved_bank_parse(const rm_allocator *allocator, rm_bytes file, rmi_saved_bank *bank)
{
    rm_reader reader = rm_reader_over(file);
    rm_result result = check_envelope(&reader);
    if (result != RM_OK)
        return result;
    bank->name = rm_read_string(&reader);
    bank->type = rm_read_string(&reader);
    result = rm_reader_status(&reader) == RM_OK && rm_hash_name(bank->name) ? RM_OK : RM_ERR_CORRUPT;
    if (result == RM_OK)
        result = read_resources(allocator, &reader, bank);
    if (result == RM_OK)
        result = read_groups(allocator, &reader, bank);
    if (result == RM_OK)
        result = read_contents(&reader, bank);
    return result == RM_ERR_CORRUPT ? rm_fail(result, "it is damaged: %s", rm_last_message()) : result;
}

void rmi_saved_bank_free(const rm_allocator *allocator, rmi_saved_bank *bank)
{
    RMI_ARRAY_FREE(allocator, &bank->resources);
    RMI_ARRAY_FREE(allocator, &bank->groups);
}
