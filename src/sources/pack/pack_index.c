/* Checks a pack's header and index, and looks up names directly in the stored index. */
#include "sources/pack/pack_index.h"

#include "base/bytes.h"
#include "base/text.h"

#include <resmgr/manager.h>

#include <inttypes.h>
#include <string.h>

#define BYTES_PER_STEP ((size_t)256 << 10)

/* ---- Loading ---- */

static rm_result read_pack_header(const rmi_archive *archive, uint8_t header[RMI_PACK_HEADER_BYTES])
{
    memset(header, 0, RMI_PACK_HEADER_BYTES);
    rm_result result = rmi_archive_read(archive, 0, header, rmi_at_most(archive->size, RMI_PACK_HEADER_BYTES));
    if (result != RM_OK)
        return result;
    if (memcmp(header, RMI_PACK_MAGIC, RMI_PACK_MAGIC_SIZE) != 0)
        return rm_fail(RM_ERR_CORRUPT, "it is not a pack%s", memcmp(header, "PK", 2) ? "" : ", but looks like a zip");
    /* Check the version first, since a later one may move the checksum. */
    uint32_t version = rmi_get_le32(header + RMI_PACK_HEADER_VERSION);
    if (version > RMI_PACK_VERSION)
        return rm_fail(RM_ERR_UNSUPPORTED, "it has format version %" PRIu32 ", and this library reads up to version %d",
                       version, RMI_PACK_VERSION);
    uint32_t chunk_size = rmi_get_le32(header + RMI_PACK_HEADER_CHUNK_SIZE);
    if (rmi_get_le64(header + RMI_PACK_HEADER_CHECKSUM) != rmi_hash_bytes(header, RMI_PACK_HEADER_CHECKSUM) ||
        version == 0 || chunk_size == 0 || chunk_size > RMI_PACK_LARGEST_CHUNK)
        return rm_fail(RM_ERR_CORRUPT, "its header is damaged or cut short");
    return rmi_archive_check_count(archive, rmi_get_le32(header + RMI_PACK_HEADER_ENTRY_COUNT));
}

static rm_result find_tables(const rmi_archive *archive, rmi_pack_index *index)
{
    uint64_t size = (uint64_t)archive->entry_count * (RMI_PACK_ENTRY_BYTES + RMI_PACK_KEY_BYTES) +
                    (uint64_t)index->chunk_count * RMI_PACK_CHUNK_BYTES + index->strings_size;
    if (index->data_end > archive->size || size > archive->size - index->data_end)
        return rm_fail(RM_ERR_CORRUPT, "it is cut short: it has %" PRIu64 " bytes of %" PRIu64, archive->size,
                       index->data_end + size);
    if (size != (size_t)size)
        return rm_fail(RM_ERR_LIMIT, "its index is too large for this address space");
    index->size = (size_t)size;
    if (!archive->bytes) {
        index->copy = rmi_alloc(&archive->allocator, index->size);
        if (!index->copy)
            return RM_ERR_NO_MEMORY;
    }
    index->entries = index->copy ? index->copy : archive->bytes + index->data_end;
    index->chunks = index->entries + (size_t)archive->entry_count * RMI_PACK_ENTRY_BYTES;
    index->keys = index->chunks + (size_t)index->chunk_count * RMI_PACK_CHUNK_BYTES;
    index->strings = (const char *)index->keys + (size_t)archive->entry_count * RMI_PACK_KEY_BYTES;
    return RM_OK;
}

static rm_result start_loading(rmi_archive *archive)
{
    uint8_t header[RMI_PACK_HEADER_BYTES];
    rm_result result = read_pack_header(archive, header);
    if (result != RM_OK)
        return result;
    rmi_pack_index *index = RMI_NEW(&archive->allocator, rmi_pack_index);
    if (!index)
        return RM_ERR_NO_MEMORY;
    archive->index = index;
    archive->entry_count = rmi_get_le32(header + RMI_PACK_HEADER_ENTRY_COUNT);
    index->version = rmi_get_le32(header + RMI_PACK_HEADER_VERSION);
    index->chunk_size = rmi_get_le32(header + RMI_PACK_HEADER_CHUNK_SIZE);
    index->chunk_count = rmi_get_le32(header + RMI_PACK_HEADER_CHUNK_COUNT);
    index->strings_size = rmi_get_le32(header + RMI_PACK_HEADER_STRINGS_SIZE);
    index->data_end = rmi_get_le64(header + RMI_PACK_HEADER_INDEX_OFFSET);
    index->checksum = rmi_get_le64(header + RMI_PACK_HEADER_INDEX_CHECKSUM);
    result = find_tables(archive, index);
    if (result != RM_OK)
        return result;
    index->hasher = rmi_alloc_aligned(&archive->allocator, sizeof(rmi_hasher), _Alignof(rmi_hasher));
    if (!index->hasher)
        return RM_ERR_NO_MEMORY;
    rmi_hasher_start(index->hasher);
    return RM_PENDING;
}

rm_result rmi_pack_load_step(rmi_archive *archive)
{
    rmi_pack_index *index = archive->index;
    if (!index)
        return start_loading(archive);
    size_t at = index->hashed, size = rmi_at_most(index->size - at, BYTES_PER_STEP);
    rm_result result = index->copy ? rmi_archive_read(archive, index->data_end + at, index->copy + at, size) : RM_OK;
    if (result != RM_OK)
        return result;
    rmi_hasher_add(index->hasher, index->entries + at, size);
    index->hashed += size;
    if (index->hashed < index->size)
        return RM_PENDING;

    bool matches = rmi_hasher_finish64(index->hasher) == index->checksum;
    RMI_DELETE(&archive->allocator, index->hasher);
    index->hasher = NULL;
    if (!matches || index->strings_size == 0 || index->strings[index->strings_size - 1] != '\0')
        return rm_fail(RM_ERR_CORRUPT, "its index is damaged");
    return RM_OK;
}

void rmi_pack_unload(rmi_archive *archive)
{
    rmi_pack_index *index = archive->index;
    RMI_DELETE(&archive->allocator, index->hasher);
    rmi_free(&archive->allocator, index->copy, index->size);
    RMI_DELETE(&archive->allocator, index);
}

/* ---- Entries ---- */

/* NULL for offset 0, which means none, and for a string that is out of bounds or longer than a name. */
static const char *string_at(const rmi_pack_index *index, uint32_t offset)
{
    if (offset == 0 || offset >= index->strings_size)
        return NULL;
    const char *string = index->strings + offset;
    return memchr(string, '\0', rmi_at_most(index->strings_size - offset, RM_MAX_NAME + 1)) ? string : NULL;
}

bool rmi_pack_describe(const rmi_archive *archive, uint32_t number, rm_archive_entry *entry)
{
    const rmi_pack_index *index = archive->index;
    const uint8_t *record = index->entries + (size_t)number * RMI_PACK_ENTRY_BYTES;
    const char *name = string_at(index, rmi_get_le32(record + RMI_PACK_ENTRY_NAME));
    entry->name = name ? name : "";
    entry->cooked = string_at(index, rmi_get_le32(record + RMI_PACK_ENTRY_COOKED));
    entry->modified = 0;
    entry->size = rmi_get_le64(record + RMI_PACK_ENTRY_SIZE);
    entry->checksum = rmi_get_le64(record + RMI_PACK_ENTRY_CHECKSUM);
    return true;
}

/* Our writer stores only canonical names, but a pack may have been crafted. */
bool rmi_pack_has_good_name(const rmi_archive *archive, const rm_archive_entry *entry)
{
    char canonical[RM_MAX_NAME + 1];
    if (rm_normalize_name(entry->name, canonical) == RM_OK) {
        if (strcmp(canonical, entry->name) == 0)
            return true;
        rm_fail(RM_ERR_NAME, "the name of \"%s\" is not canonical", canonical);
    }
    rm_log(archive->rm, RM_LOG_WARNING, "pack \"%s\": skipped an entry: %s", archive->label, rm_last_message());
    return false;
}

/* ---- Lookup ---- */

static uint64_t id_of_key(const rmi_pack_index *index, size_t key)
{
    return rmi_get_le64(index->keys + key * RMI_PACK_KEY_BYTES + RMI_PACK_KEY_ID);
}

static size_t first_key_from(const rmi_archive *archive, uint64_t id)
{
    size_t low = 0, high = archive->entry_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (id_of_key(archive->index, middle) < id)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

rm_result rmi_pack_find(const rmi_archive *archive, const char *name, uint32_t *number)
{
    const rmi_pack_index *index = archive->index;
    size_t length = strlen(name);
    if (length > RM_MAX_NAME)
        return RM_ERR_NOT_FOUND;
    uint64_t id = rmi_archive_hash_name(name, length, 0);
    size_t first = first_key_from(archive, id);
    const char *found = NULL;
    for (size_t key = first; key < archive->entry_count && id_of_key(index, key) == id; key++) {
        uint32_t candidate = rmi_get_le32(index->keys + key * RMI_PACK_KEY_BYTES + RMI_PACK_KEY_ENTRY);
        if (candidate >= archive->entry_count || key - first == RMI_PACK_MOST_EQUAL_IDS)
            return rm_fail(RM_ERR_CORRUPT, "the index is damaged");
        rm_archive_entry entry;
        rmi_pack_describe(archive, candidate, &entry);
        if (rmi_compare_folded(entry.name, name) != 0)
            continue;
        if (found)
            return rmi_archive_fail_ambiguous(found, entry.name);
        found = entry.name;
        *number = candidate;
    }
    return found ? RM_OK : RM_ERR_NOT_FOUND;
}
