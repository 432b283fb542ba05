/* Builds a zip's index from its central directory, which alone is trusted, and looks names up in it. */
#include "sources/zip/zip.h"

#include "base/bytes.h"
#include "base/map.h"
#include "base/os/pages.h"
#include "base/os/thread.h"
#include "base/text.h"

#include <resmgr/manager.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define WINDOW ((size_t)256 << 10) /* holds the largest record, and stays in the cache */
#define TYPICAL_NAME_SIZE 128
#define SHORT_NAME_SIZE 32
#define MOST_WARNINGS 100
#define BATCH 64

static const char *name_of(const rmi_zip_index *index, const rmi_zip_entry *entry)
{
    return index->names.items + entry->name;
}

/* The last message says why. */
static void warn_of_skipped(const rmi_archive *archive)
{
    rmi_zip_index *index = archive->index;
    if (++index->warnings <= MOST_WARNINGS)
        rm_log(archive->rm, RM_LOG_WARNING, "zip \"%s\": skipped an entry: %s", archive->label, rm_last_message());
}

/* ---- Reading the directory ---- */

static rm_result add_record(const rmi_archive *archive, const uint8_t *record, size_t size, uint64_t shift)
{
    rmi_zip_index *index = archive->index;
    if (index->names.count > UINT32_MAX - RMI_ZIP_NAME_SIZE)
        return rm_fail(RM_ERR_LIMIT, "its names take more than 4 GiB");
    if (!RMI_RESERVE(&archive->allocator, &index->names, index->names.count + RMI_ZIP_NAME_SIZE) ||
        !RMI_RESERVE(&archive->allocator, &index->entries, index->entries.count + 1))
        return RM_ERR_NO_MEMORY;
    rmi_zip_entry *entry = &index->entries.items[index->entries.count];
    rmi_zip_kind kind = rmi_zip_parse_record(record, size, entry, index->names.items + index->names.count);
    if (kind == RMI_ZIP_SKIPPED)
        warn_of_skipped(archive);
    if (kind == RMI_ZIP_FILE) {
        entry->header += shift;
        entry->name = (uint32_t)index->names.count;
        index->names.count += entry->name_length + 1U;
        index->entries.count++;
    }
    return RM_OK;
}

/* A pass of its own, since reading a name that was only just written stalls the processor. */
static void normalize_names(const rmi_archive *archive)
{
    rmi_zip_index *index = archive->index;
    size_t kept = 0;
    for (size_t number = 0; number < index->entries.count; number++) {
        rmi_zip_entry entry = index->entries.items[number];
        if (rmi_zip_normalize_name(&entry, index->names.items + entry.name))
            index->entries.items[kept++] = entry;
        else
            warn_of_skipped(archive);
    }
    index->entries.count = kept;
}

/* Adds the records that lie whole in a window, and says how many bytes they take. */
static rm_result add_window(const rmi_archive *archive, rm_bytes window, uint64_t shift, uint64_t *count, size_t *used)
{
    for (*used = 0; window.size - *used >= RMI_ZIP_CENTRAL_SIZE; ++*count) {
        const uint8_t *record = (const uint8_t *)window.data + *used;
        size_t size = rmi_zip_record_size(record);
        if (rmi_get_le32(record) != RMI_ZIP_CENTRAL_SIGNATURE || size > window.size - *used)
            break;
        rm_result result = add_record(archive, record, size, shift);
        if (result != RM_OK)
            return result;
        *used += size;
    }
    return rmi_archive_check_count(archive, *count);
}

static rm_result reserve_for(const rmi_archive *archive, const rmi_zip_directory *directory)
{
    rmi_zip_index *index = archive->index;
    rm_result result = rmi_archive_check_count(archive, directory->count);
    if (result != RM_OK)
        return result;
    if (directory->count > directory->size / RMI_ZIP_CENTRAL_SIZE)
        return rm_fail(RM_ERR_CORRUPT, "its central directory is too small for %" PRIu64 " entries", directory->count);
    uint64_t most = directory->size - directory->count * (RMI_ZIP_CENTRAL_SIZE - 1);
    size_t names = rmi_at_most(most, rmi_at_most(directory->count * TYPICAL_NAME_SIZE, INT32_MAX));
    if (!RMI_RESERVE(&archive->allocator, &index->entries, (size_t)directory->count) ||
        !RMI_RESERVE(&archive->allocator, &index->names, names + RMI_ZIP_NAME_SIZE))
        return RM_ERR_NO_MEMORY;
    rmi_prepare_pages(index->entries.items, (size_t)directory->count * sizeof *index->entries.items);
    rmi_prepare_pages(index->names.items, rmi_at_most(directory->count * SHORT_NAME_SIZE, names));
    return RM_OK;
}

static rm_result read_directory(const rmi_archive *archive, rmi_scratch *scratch)
{
    rmi_zip_index *index = archive->index;
    rmi_zip_directory directory;
    rm_result result = rmi_zip_find_directory(archive, scratch, &directory);
    if (result == RM_OK)
        result = reserve_for(archive, &directory);
    if (result != RM_OK)
        return result;
    index->data_end = directory.offset;

    uint64_t count = 0, done = 0;
    for (size_t used = 1; used > 0 && done < directory.size; done += used) {
        size_t size = rmi_at_most(directory.size - done, WINDOW);
        const uint8_t *window;
        result = rmi_archive_fetch(archive, scratch, directory.offset + done, size, &window);
        if (result == RM_OK)
            result = add_window(archive, (rm_bytes){window, size}, directory.shift, &count, &used);
        if (result != RM_OK)
            return result;
    }
    /* Some tools let the count wrap, or stick at its largest value, instead of writing Zip64. */
    bool overflowed = done == directory.size && count > UINT16_MAX &&
                      (directory.count == UINT16_MAX || directory.count == (count & UINT16_MAX));
    if (count != directory.count && !overflowed)
        return rm_fail(RM_ERR_CORRUPT, "its central directory is damaged: it has %" PRIu64 " entries, not %" PRIu64,
                       count, directory.count);
    return RM_OK;
}

/* ---- Overlaps ---- */

static int compare_headers(const void *left, const void *right)
{
    const rmi_zip_entry *a = left, *b = right;
    return (a->header > b->header) - (a->header < b->header);
}

static void sort_by_header(rmi_zip_index *index)
{
    rmi_zip_entry *entries = index->entries.items;
    size_t sorted = 1;
    while (sorted < index->entries.count && entries[sorted - 1].header <= entries[sorted].header)
        sorted++;
    if (sorted < index->entries.count)
        qsort(entries, index->entries.count, sizeof *entries, compare_headers);
}

uint64_t rmi_zip_entry_end(const rmi_zip_index *index, size_t number)
{
    return number + 1 < index->entries.count ? index->entries.items[number + 1].header : index->data_end;
}

/* No tool writes entries that share bytes, but a bomb does, to unpack them many times over. */
static rm_result refuse_overlaps(const rmi_zip_index *index)
{
    for (size_t number = 0; number < index->entries.count; number++) {
        const rmi_zip_entry *entry = &index->entries.items[number];
        uint64_t end = rmi_zip_entry_end(index, number);
        uint64_t room = end > entry->header ? end - entry->header : 0;
        if (room < RMI_ZIP_LOCAL_SIZE || entry->stored_size > room - RMI_ZIP_LOCAL_SIZE)
            return rm_fail(RM_ERR_CORRUPT, "it is damaged, or a zip bomb: \"%s\" overlaps what follows it",
                           name_of(index, entry));
    }
    return RM_OK;
}

/* ---- Names ---- */

static uint32_t slot_mask(const rmi_zip_index *index)
{
    return (uint32_t)(index->slot_count - 1);
}

/* From *slot on, the next entry with a name in any letter case; else NULL, with *slot at a free one. */
static rmi_zip_entry *probe(const rmi_zip_index *index, const char *name, uint32_t hash, size_t *slot)
{
    uint32_t mask = slot_mask(index);
    for (;; ++*slot) {
        *slot &= mask;
        uint32_t value = index->slots[*slot];
        if (value == 0)
            return NULL;
        rmi_zip_entry *entry = &index->entries.items[(value & mask) - 1];
        if ((value ^ hash) <= mask && rmi_compare_folded(name_of(index, entry), name) == 0)
            return entry;
    }
}

/* The table takes two spellings of a name at most: enough to name both, and too few to make probing slow. */
static void insert(const rmi_archive *archive, uint32_t number, uint32_t hash)
{
    rmi_zip_index *index = archive->index;
    rmi_zip_entry *entry = &index->entries.items[number], *other;
    const char *name = name_of(index, entry);
    size_t slot = hash;
    for (int spellings = 1; (other = probe(index, name, hash, &slot)) != NULL; spellings++, slot++) {
        if (strcmp(name_of(index, other), name) == 0) {
            other->replaced = true;
            entry->ambiguous = other->ambiguous;
            rm_fail(RM_ERR_EXISTS, "\"%s\" is stored again later", name);
            warn_of_skipped(archive);
            break;
        }
        entry->ambiguous = other->ambiguous = true;
        if (spellings == 2)
            return;
    }
    index->slots[slot] = (hash & ~slot_mask(index)) | (number + 1);
}

static rm_result build_table(rmi_archive *archive)
{
    rmi_zip_index *index = archive->index;
    index->slot_count = 2;
    while (index->slot_count < 2 * index->entries.count)
        index->slot_count *= 2;
    index->slots = rmi_alloc_zeroed(&archive->allocator, index->slot_count, sizeof *index->slots);
    if (!index->slots)
        return RM_ERR_NO_MEMORY;
    archive->entry_count = (uint32_t)index->entries.count;
    /* Hashing runs ahead, so that the inserts of a batch can wait for memory together. */
    for (uint32_t first = 0, hashes[BATCH]; first < archive->entry_count; first += BATCH) {
        const rmi_zip_entry *batch = &index->entries.items[first];
        uint32_t count = (uint32_t)rmi_at_most(archive->entry_count - first, BATCH);
        for (uint32_t i = 0; i < count; i++)
            hashes[i] = (uint32_t)rmi_archive_hash_name(name_of(index, &batch[i]), batch[i].name_length, index->seed);
        for (uint32_t i = 0; i < count; i++)
            insert(archive, first + i, hashes[i]);
    }
    return RM_OK;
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
        return rmi_archive_fail_ambiguous(name_of(index, entry), name_of(index, probe(index, name, hash, &slot)));
    }
    *number = (uint32_t)(entry - index->entries.items);
    return RM_OK;
}

/* ---- The whole ---- */

rm_result rmi_zip_load(rmi_archive *archive)
{
    rmi_zip_index *index = RMI_NEW(&archive->allocator, rmi_zip_index);
    archive->index = index;
    rmi_scratch *scratch = index ? rmi_scratch_borrow(archive->pool) : NULL;
    if (!scratch)
        return RM_ERR_NO_MEMORY;
    index->seed = rmi_mix(rmi_now_us() ^ (uintptr_t)index);
    rm_result result = read_directory(archive, scratch);
    rmi_scratch_return(archive->pool, scratch);
    if (result != RM_OK)
        return result;

    normalize_names(archive);
    sort_by_header(index);
    result = refuse_overlaps(index);
    if (result == RM_OK)
        result = build_table(archive);
    if (result == RM_OK && index->warnings > MOST_WARNINGS)
        rm_log(archive->rm, RM_LOG_WARNING, "zip \"%s\": skipped %zu more entries", archive->label,
               index->warnings - MOST_WARNINGS);
    return result;
}

void rmi_zip_unload(rmi_archive *archive)
{
    rmi_zip_index *index = archive->index;
    RMI_ARRAY_FREE(&archive->allocator, &index->entries);
    RMI_ARRAY_FREE(&archive->allocator, &index->names);
    rmi_free(&archive->allocator, index->slots, index->slot_count * sizeof *index->slots);
    RMI_DELETE(&archive->allocator, index);
}
