/* Builds a zip's index from its central directory, in steps of bounded length. Local headers are not trusted. */
#include "sources/zip/zip_load.h"

#include "base/bytes.h"
#include "base/map.h"
#include "base/os/pages.h"
#include "base/os/thread.h"
#include "base/os/transcode.h"
#include "sources/zip/zip_end.h"
#include "sources/zip/zip_index.h"

#include <resmgr/manager.h>

#include <inttypes.h>

#define WINDOW ((size_t)256 << 10) /* of the directory, for each step; it holds the largest record */
#define SIFTS_PER_STEP 512
#define SLOTS_PER_STEP 65536
#define INSERTS_PER_STEP 2048
#define BATCH 64
#define RESERVED_NAME_SIZE 128 /* for each entry; if names are longer on average, their array grows */
#define MAX_WARNINGS 100

typedef enum zip_stage { FINDING_DIRECTORY, READING_RECORDS, SORTING, CLEARING_TABLE, FILLING_TABLE } zip_stage;

typedef struct zip_loader {
    rmi_zip_index index; /* first, since archive->index points at both */
    zip_stage stage;
    uint64_t done; /* of this stage: bytes, sifts, slots or entries */
    rmi_zip_search search;
    rmi_zip_directory directory;
    uint64_t records; /* read so far, those of folders and skipped entries included */
    bool unsorted;
    size_t warnings;
} zip_loader;

static rm_result go_to_stage(zip_loader *z, zip_stage next)
{
    z->stage = next;
    z->done = 0;
    return RM_PENDING;
}

/* The last message says why. */
static void warn_of_skipped(const rmi_archive *archive, zip_loader *z)
{
    if (++z->warnings <= MAX_WARNINGS)
        rm_log(archive->rm, RM_LOG_WARNING, "zip \"%s\": skipped an entry: %s", archive->label, rm_last_message());
}

/* ---- Reading the directory ---- */

static rm_result find_directory(const rmi_archive *archive, zip_loader *z, rmi_scratch *scratch)
{
    const rmi_zip_directory *directory = &z->directory;
    rm_result result = rmi_zip_find_directory(archive, scratch, &z->search, &z->directory);
    if (result == RM_OK)
        result = rmi_archive_check_count(archive, directory->count);
    if (result != RM_OK)
        return result;
    if (directory->count > directory->size / RMI_ZIP_CENTRAL_SIZE)
        return rm_fail(RM_ERR_CORRUPT, "its central directory is too small for %" PRIu64 " entries", directory->count);

    uint64_t room_for_names = directory->size - directory->count * (RMI_ZIP_CENTRAL_SIZE - 1);
    size_t names = rmi_at_most(room_for_names, rmi_at_most(directory->count * RESERVED_NAME_SIZE, INT32_MAX));
    if (!RMI_RESERVE(&archive->allocator, &z->index.entries, (size_t)directory->count) ||
        !RMI_RESERVE(&archive->allocator, &z->index.names, names + RMI_ZIP_NAME_SIZE))
        return RM_ERR_NO_MEMORY;
    z->index.data_end = directory->offset;
    return go_to_stage(z, READING_RECORDS);
}

/* A folder with a bad name is left out without a warning, since no content is lost with it. */
static rm_result add_folder(const rmi_archive *archive, rmi_zip_index *index, rmi_zip_entry *entry)
{
    char *name = index->names.items + index->names.count;
    if (entry->name_length > 0 && strchr("/\\", name[entry->name_length - 1]))
        name[--entry->name_length] = '\0';
    if (!rmi_zip_normalize_name(entry, name))
        return RM_OK;
    if (!RMI_PUSH(&archive->allocator, &index->folders, (uint32_t)index->names.count))
        return RM_ERR_NO_MEMORY;
    index->names.count += entry->name_length + 1U;
    return RM_OK;
}

static rm_result add_record(const rmi_archive *archive, zip_loader *z, rm_bytes record)
{
    rmi_zip_index *index = &z->index;
    if (index->names.count > UINT32_MAX - RMI_ZIP_NAME_SIZE)
        return rm_fail(RM_ERR_LIMIT, "its names take more than 4 GiB");
    if (!RMI_RESERVE(&archive->allocator, &index->names, index->names.count + RMI_ZIP_NAME_SIZE) ||
        !RMI_RESERVE(&archive->allocator, &index->entries, index->entries.count + 1))
        return RM_ERR_NO_MEMORY;
    rmi_zip_entry *entry = &index->entries.items[index->entries.count];
    rmi_zip_kind kind = rmi_zip_parse_record(record, archive->encoding, entry, index->names.items + index->names.count);
    index->has_transcoded_names |= entry->transcoded;
    if (kind == RMI_ZIP_SKIPPED && rm_last_result() == RM_ERR_NO_MEMORY)
        return RM_ERR_NO_MEMORY;
    if (kind == RMI_ZIP_SKIPPED)
        warn_of_skipped(archive, z);
    if (kind == RMI_ZIP_FILE) {
        entry->header += z->directory.shift;
        entry->name = (uint32_t)index->names.count;
        z->unsorted |= index->entries.count > 0 && entry[-1].header > entry->header;
        index->names.count += entry->name_length + 1U;
        index->entries.count++;
    }
    return kind == RMI_ZIP_FOLDER ? add_folder(archive, index, entry) : RM_OK;
}

/* This is a pass of its own because reading a name that was only just written stalls the processor. */
static void normalize_names_from(const rmi_archive *archive, zip_loader *z, size_t first)
{
    rmi_zip_index *index = &z->index;
    size_t kept = first;
    for (size_t number = first; number < index->entries.count; number++) {
        rmi_zip_entry entry = index->entries.items[number];
        if (rmi_zip_normalize_name(&entry, index->names.items + entry.name))
            index->entries.items[kept++] = entry;
        else
            warn_of_skipped(archive, z);
    }
    index->entries.count = kept;
}

/* Faults in about the pages that a window of records will fill, which is faster than one fault for each. */
static void prepare_pages(const rmi_zip_index *index, size_t window_size)
{
    size_t entries = rmi_at_most(window_size / RMI_ZIP_CENTRAL_SIZE, index->entries.capacity - index->entries.count);
    if (entries > 0)
        rmi_prepare_pages(index->entries.items + index->entries.count, entries * sizeof *index->entries.items);
    rmi_prepare_pages(index->names.items + index->names.count,
                      rmi_at_most(window_size / 2, index->names.capacity - index->names.count));
}

/* Adds the records that lie wholly in a window. */
static rm_result add_window(const rmi_archive *archive, zip_loader *z, const uint8_t *window, size_t size)
{
    size_t first = z->index.entries.count;
    prepare_pages(&z->index, size);
    while (size >= RMI_ZIP_CENTRAL_SIZE && rmi_get_le32(window) == RMI_ZIP_CENTRAL_SIGNATURE) {
        size_t record_size = rmi_zip_record_size(window);
        if (record_size > size)
            break;
        rm_result result = add_record(archive, z, (rm_bytes){window, record_size});
        if (result != RM_OK)
            return result;
        window += record_size;
        size -= record_size;
        z->done += record_size;
        z->records++;
    }
    normalize_names_from(archive, z, first);
    return rmi_archive_check_count(archive, z->records);
}

static rm_result read_records(const rmi_archive *archive, zip_loader *z, rmi_scratch *scratch)
{
    const rmi_zip_directory *directory = &z->directory;
    uint64_t start = z->done;
    size_t size = rmi_at_most(directory->size - start, WINDOW);
    const uint8_t *window;
    rm_result result = rmi_archive_fetch(archive, scratch, directory->offset + start, size, &window);
    if (result == RM_OK)
        result = add_window(archive, z, window, size);
    if (result != RM_OK)
        return result;
    if (z->done > start && z->done < directory->size)
        return RM_PENDING;

    /* Some tools let the count wrap around, or stick at its largest value, instead of writing Zip64. */
    bool overflowed = z->done == directory->size && z->records > UINT16_MAX &&
                      (directory->count == UINT16_MAX || directory->count == (z->records & UINT16_MAX));
    if (z->records != directory->count && !overflowed)
        return rm_fail(RM_ERR_CORRUPT, "its central directory is damaged: it has %" PRIu64 " entries, not %" PRIu64,
                       z->records, directory->count);
    return go_to_stage(z, z->unsorted ? SORTING : CLEARING_TABLE);
}

/* ---- Sorting by offset, which few archives need. It is a heapsort, since qsort can't pause. ---- */

static void sift_down(rmi_zip_entry *heap, size_t count, size_t at, rmi_zip_entry entry)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && heap[child + 1].header > heap[child].header)
            child++;
        if (heap[child].header <= entry.header)
            break;
        heap[at] = heap[child];
    }
    heap[at] = entry;
}

static rm_result sort_entries(zip_loader *z)
{
    rmi_zip_entry *entries = z->index.entries.items;
    size_t count = z->index.entries.count, parents = count / 2;
    size_t end = rmi_at_most(z->done + SIFTS_PER_STEP, parents + count);
    for (size_t sift = (size_t)z->done; sift < end; sift++) {
        if (sift < parents) {
            sift_down(entries, count, parents - 1 - sift, entries[parents - 1 - sift]);
        } else {
            size_t last = count - 1 - (sift - parents);
            rmi_zip_entry displaced = entries[last];
            entries[last] = entries[0];
            sift_down(entries, last, 0, displaced);
        }
    }
    z->done = end;
    return end < parents + count ? RM_PENDING : go_to_stage(z, CLEARING_TABLE);
}

/* ---- The hash table ---- */

static rm_result clear_table(const rmi_archive *archive, zip_loader *z)
{
    rmi_zip_index *index = &z->index;
    if (!index->slots) {
        index->seed = rmi_mix(rmi_now_us() ^ (uintptr_t)index);
        index->slot_count = 2;
        while (index->slot_count < 2 * index->entries.count)
            index->slot_count *= 2;
        index->slots = rmi_alloc(&archive->allocator, index->slot_count * sizeof *index->slots);
        if (!index->slots)
            return RM_ERR_NO_MEMORY;
    }
    size_t count = rmi_at_most(index->slot_count - z->done, SLOTS_PER_STEP);
    memset(index->slots + z->done, 0, count * sizeof *index->slots);
    z->done += count;
    return z->done < index->slot_count ? RM_PENDING : go_to_stage(z, FILLING_TABLE);
}

/* No tool writes entries that share bytes, but a zip bomb does, to unpack them many times over. */
static bool overlaps_next(const rmi_zip_index *index, size_t number)
{
    const rmi_zip_entry *entry = &index->entries.items[number];
    uint64_t end = rmi_zip_entry_end(index, number);
    uint64_t room = end > entry->header ? end - entry->header : 0;
    return room < RMI_ZIP_LOCAL_SIZE || entry->stored_size > room - RMI_ZIP_LOCAL_SIZE;
}

/* All the hashes come first, so that the inserts' cache misses can overlap. */
static rm_result insert_batch(const rmi_archive *archive, zip_loader *z, uint32_t first, uint32_t count)
{
    rmi_zip_index *index = &z->index;
    const rmi_zip_entry *batch = &index->entries.items[first];
    uint32_t hashes[BATCH];
    for (uint32_t i = 0; i < count; i++) {
        if (overlaps_next(index, first + i))
            return rm_fail(RM_ERR_CORRUPT, "it is damaged, or a zip bomb: \"%s\" overlaps what follows it",
                           rmi_zip_name(index, &batch[i]));
        hashes[i] = rmi_zip_hash(index, &batch[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (rmi_zip_insert(index, first + i, hashes[i])) {
            rm_fail(RM_ERR_EXISTS, "\"%s\" is stored again later", rmi_zip_name(index, &batch[i]));
            warn_of_skipped(archive, z);
        }
    }
    return RM_OK;
}

static rm_result fill_name_table(rmi_archive *archive, zip_loader *z)
{
    size_t count = z->index.entries.count, end = rmi_at_most(z->done + INSERTS_PER_STEP, count);
    for (size_t first = (size_t)z->done; first < end; first += BATCH) {
        rm_result result = insert_batch(archive, z, (uint32_t)first, (uint32_t)rmi_at_most(end - first, BATCH));
        if (result != RM_OK)
            return result;
    }
    z->done = end;
    if (end < count)
        return RM_PENDING;
    archive->entry_count = (uint32_t)count;
    if (z->warnings > MAX_WARNINGS)
        rm_log(archive->rm, RM_LOG_WARNING, "zip \"%s\": skipped %zu more entries", archive->label,
               z->warnings - MAX_WARNINGS);
    return RM_OK;
}

/* ---- The steps ---- */

static rm_result start_zip_load(rmi_archive *archive)
{
    /* Converting nothing checks the encoding's name, whether or not this archive needs it. */
    rmi_text nothing = rmi_text_fixed(NULL, 0);
    rm_result result = archive->encoding ? rmi_transcode(archive->encoding, (rm_bytes){"", 0}, &nothing) : RM_OK;
    if (result != RM_OK)
        return result;
    zip_loader *z = RMI_NEW(&archive->allocator, zip_loader);
    if (!z)
        return RM_ERR_NO_MEMORY;
    rmi_mutex_init(&z->index.mutex);
    archive->index = z;
    return RM_PENDING;
}

static rm_result read_next_window(const rmi_archive *archive, zip_loader *z)
{
    rmi_scratch *scratch = rmi_scratch_borrow(archive->pool);
    if (!scratch)
        return RM_ERR_NO_MEMORY;
    rm_result result =
        z->stage == FINDING_DIRECTORY ? find_directory(archive, z, scratch) : read_records(archive, z, scratch);
    rmi_scratch_return(archive->pool, scratch);
    return result;
}

rm_result rmi_zip_load_step(rmi_archive *archive)
{
    zip_loader *z = archive->index;
    if (!z)
        return start_zip_load(archive);
    switch (z->stage) {
    case SORTING:
        return sort_entries(z);
    case CLEARING_TABLE:
        return clear_table(archive, z);
    case FILLING_TABLE:
        return fill_name_table(archive, z);
    default:
        return read_next_window(archive, z);
    }
}

void rmi_zip_unload(rmi_archive *archive)
{
    zip_loader *z = archive->index;
    RMI_ARRAY_FREE(&archive->allocator, &z->index.entries);
    RMI_ARRAY_FREE(&archive->allocator, &z->index.folders);
    RMI_ARRAY_FREE(&archive->allocator, &z->index.names);
    rmi_free(&archive->allocator, z->index.slots, z->index.slot_count * sizeof *z->index.slots);
    rmi_mutex_destroy(&z->index.mutex);
    RMI_DELETE(&archive->allocator, z);
}
