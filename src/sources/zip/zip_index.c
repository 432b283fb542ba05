/* Looks up names in a zip's index, and adds them to its hash table. */
#include "sources/zip/zip_index.h"

#include "base/assert.h"
#include "base/compose.h"
#include "base/text.h"

#include <string.h>

static uint32_t slot_mask(const rmi_zip_index *index)
{
    return (uint32_t)(index->slot_count - 1);
}

/* Probes from *slot on for an entry with this name in any letter case. If there is none, returns NULL and leaves *slot
 * at a free slot. */
static rmi_zip_entry *probe(const rmi_zip_index *index, const char *name, uint32_t hash, size_t *slot)
{
    uint32_t mask = slot_mask(index);
    for (;; ++*slot) {
        *slot &= mask;
        uint32_t value = index->slots[*slot];
        if (value == 0)
            return NULL;
        rmi_zip_entry *entry = &index->entries.items[(value & mask) - 1];
        if ((value ^ hash) <= mask && rmi_compare_folded(rmi_zip_name(index, entry), name) == 0)
            return entry;
    }
}

uint32_t rmi_zip_hash(const rmi_zip_index *index, const rmi_zip_entry *entry)
{
    return (uint32_t)rmi_archive_hash_name(rmi_zip_name(index, entry), entry->name_length, index->seed);
}

/* The table takes at most two spellings of a name: enough for a message to name both, and too few to slow probing. */
bool rmi_zip_insert(rmi_zip_index *index, uint32_t number, uint32_t hash)
{
    RMI_ASSERT(number < index->slot_count / 2);
    rmi_zip_entry *entry = &index->entries.items[number], *other;
    const char *name = rmi_zip_name(index, entry);
    size_t slot = hash;
    for (int spellings = 1; (other = probe(index, name, hash, &slot)) != NULL; spellings++, slot++) {
        if (strcmp(rmi_zip_name(index, other), name) == 0) {
            other->replaced = true;
            entry->ambiguous = other->ambiguous;
            break;
        }
        entry->ambiguous = other->ambiguous = true;
        if (spellings == 2)
            return false;
    }
    index->slots[slot] = (hash & ~slot_mask(index)) | (number + 1);
    return other != NULL;
}

uint64_t rmi_zip_entry_end(const rmi_zip_index *index, size_t number)
{
    return number + 1 < index->entries.count ? index->entries.items[number + 1].header : index->data_end;
}

rm_result rmi_zip_find(const rmi_archive *archive, const char *name, uint32_t *number)
{
    const rmi_zip_index *index = archive->index;
    size_t length = strlen(name);
    if (length > RM_MAX_NAME)
        return RM_ERR_NOT_FOUND;
    uint32_t hash = (uint32_t)rmi_archive_hash_name(name, length, index->seed);
    size_t slot = hash;
    const rmi_zip_entry *entry = probe(index, name, hash, &slot);
    if (!entry)
        return RM_ERR_NOT_FOUND;
    if (entry->ambiguous) {
        slot++;
        const rmi_zip_entry *other = probe(index, name, hash, &slot);
        RMI_ASSERT(other);
        return rmi_archive_fail_ambiguous(rmi_zip_name(index, entry), rmi_zip_name(index, other));
    }
    *number = (uint32_t)(entry - index->entries.items);
    return RM_OK;
}

bool rmi_zip_describe(const rmi_archive *archive, uint32_t number, rm_archive_entry *out)
{
    const rmi_zip_index *index = archive->index;
    const rmi_zip_entry *entry = &index->entries.items[number];
    out->name = rmi_zip_name(index, entry);
    out->size = entry->size;
    out->checksum = entry->crc;
    out->modified = entry->modified;
    out->cooked = NULL;
    return !entry->replaced;
}

const char *rmi_zip_folder_at(const rmi_archive *archive, size_t number)
{
    const rmi_zip_index *index = archive->index;
    return number < index->folders.count ? index->names.items + index->folders.items[number] : NULL;
}

/* An ASCII name is the same in every encoding, so its miss has another cause. */
const char *rmi_zip_explain_miss(const rmi_archive *archive, const char *name)
{
    const rmi_zip_index *index = archive->index;
    if (!index->has_transcoded_names || rmi_is_ascii(name))
        return NULL;
    if (archive->encoding)
        return "some of its names are not UTF-8; check that rm_mount_desc.encoding is the right one for them";
    return "some of its names are not UTF-8, and were read as CP437; set rm_mount_desc.encoding, such as to \"CP932\"";
}
