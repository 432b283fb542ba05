/* Reading and parsing an index a slice at a time, and looking names up in it. */
#include "sources/repository/index_table.h"

#include "base/assert.h"
#include "base/compose.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/os/thread.h"

#include <string.h>

/* Each is well under a millisecond of work. */
#define BYTES_PER_STEP ((size_t)256 << 10)
#define HASHED_PER_STEP ((size_t)128 << 10)
#define SLOTS_PER_STEP ((size_t)64 << 10)
#define LINES_PER_STEP 256

#define SHORTEST_FILE_LINE 73 /* "file", a hash, a size and a name, with three tabs */

rmi_index_table *rmi_index_table_create(const rm_allocator *allocator, uint64_t size, const rmi_public_key *key)
{
    if (size > RMI_INDEX_LIMIT) {
        rm_fail(RM_ERR_LIMIT, "an index may have %u bytes at most", RMI_INDEX_LIMIT);
        return NULL;
    }
    rmi_index_table *table = RMI_NEW(allocator, rmi_index_table);
    char *text = table ? rmi_alloc(allocator, (size_t)size + 1) : NULL;
    if (!text) {
        RMI_DELETE(allocator, table);
        return NULL;
    }
    text[size] = '\0';
    table->index = (rmi_site_index){.text = text, .size = (size_t)size};
    table->seed = rmi_mix(rmi_now_us() ^ (uintptr_t)text);
    table->users = 1;
    table->key = key;
    return table;
}

void rmi_index_table_free(const rm_allocator *allocator, rmi_index_table *table)
{
    if (!table)
        return;
    rmi_site_index_free(allocator, &table->index);
    rmi_free(allocator, table->slots, table->slot_count * sizeof *table->slots);
    RMI_DELETE(allocator, table);
}

/* ---- The hash table. Its keys are the composed paths. ---- */

static size_t first_slot(const rmi_index_table *table, const char *name)
{
    char folded[RM_MAX_NAME];
    size_t length = 0;
    for (; name[length] && length < sizeof folded; length++)
        folded[length] = rmi_lower(name[length]);
    return (size_t)(rmi_hash_seeded(folded, length, table->seed) % table->slot_count);
}

/* From `slot` on: the first that has this name, or else the empty one that ends the search. */
static size_t probe(const rmi_index_table *table, const char *name, size_t slot)
{
    for (;; slot++) {
        slot = slot == table->slot_count ? 0 : slot;
        uint32_t number = table->slots[slot];
        char buffer[RM_MAX_NAME + 1];
        if (number == 0 ||
            rmi_compare_folded(rmi_composed(table->index.files.items[number - 1].path, buffer), name) == 0)
            return slot;
    }
}

/* A name is stored at most twice, which is enough to call it ambiguous. */
static void insert_last_file(rmi_index_table *table)
{
    size_t count = table->index.files.count;
    RMI_ASSERT(2 * count <= table->slot_count);
    char buffer[RM_MAX_NAME + 1];
    const char *name = rmi_composed(table->index.files.items[count - 1].path, buffer);
    size_t slot = probe(table, name, first_slot(table, name));
    if (table->slots[slot] != 0)
        slot = probe(table, name, slot + 1);
    if (table->slots[slot] == 0)
        table->slots[slot] = (uint32_t)count;
}

rm_result rmi_index_table_find(const rmi_index_table *table, const char *name, const rm_repository_file **file)
{
    char buffer[RM_MAX_NAME + 1];
    name = rmi_composed(name, buffer);
    size_t slot = probe(table, name, first_slot(table, name));
    if (table->slots[slot] == 0)
        return RM_ERR_NOT_FOUND;
    const rm_repository_file *files = table->index.files.items, *found = &files[table->slots[slot] - 1];
    uint32_t twin = table->slots[probe(table, name, slot + 1)];
    if (twin != 0)
        return rm_fail(RM_ERR_AMBIGUOUS, "the index lists both \"%s\" and \"%s\"", found->path, files[twin - 1].path);
    *file = found;
    return RM_OK;
}

/* ---- Building ---- */

/* Everything is allocated at its final size, so that no step has to copy or rehash. */
static rm_result allocate(const rm_allocator *allocator, rmi_index_table *table)
{
    rmi_site_index *index = &table->index;
    rm_result result = rmi_site_index_begin(index->text, index->size, index, &table->lines);
    if (result != RM_OK)
        return result;
    size_t fitting = index->size / SHORTEST_FILE_LINE;
    size_t most_files = 1 + (table->line_count < fitting ? table->line_count : fitting);
    if (!RMI_RESERVE(allocator, &index->files, most_files))
        return RM_ERR_NO_MEMORY;
    table->slot_count = 2 * most_files;
    table->slots = rmi_alloc(allocator, table->slot_count * sizeof *table->slots);
    table->phase = RMI_TABLE_CLEARING;
    table->done = 0;
    return table->slots ? RM_PENDING : RM_ERR_NO_MEMORY;
}

static rm_result begin_verifying(rmi_index_table *table)
{
    if (!rmi_index_signature_find(table->index.text, table->index.size, &table->signature))
        return rm_fail(RM_ERR_CORRUPT, "it is not signed, and public_key is set; publish the site with --sign");
    table->phase = RMI_TABLE_VERIFYING;
    table->done = 0;
    return rmi_sha256_start(&table->hash) == RM_OK ? RM_PENDING : rm_last_result();
}

static rm_result verify_some(const rm_allocator *allocator, rmi_index_table *table)
{
    size_t left = table->signature.signed_size - table->done, count = left < HASHED_PER_STEP ? left : HASHED_PER_STEP;
    rmi_sha256_add(&table->hash, table->index.text + table->done, count);
    table->done += count;
    if (count < left)
        return RM_PENDING;
    char sha256[RMI_SHA256_HEX];
    rmi_sha256_finish(&table->hash, sha256);
    rm_result result = rmi_index_signature_check(&table->signature, sha256, table->key);
    return result == RM_OK ? allocate(allocator, table) : result;
}

static rm_result read_some(const rm_allocator *allocator, rmi_index_table *table, rmi_file file)
{
    size_t left = table->index.size - table->done, count = left < BYTES_PER_STEP ? left : BYTES_PER_STEP;
    char *next = table->index.text + table->done, *end = next + count;
    rm_result result = rmi_file_read(file, table->done, next, count);
    if (result != RM_OK)
        return result;
    for (; (next = memchr(next, '\n', (size_t)(end - next))) != NULL; next++)
        table->line_count++;
    table->done += count;
    if (count < left)
        return RM_PENDING;
    return table->key ? begin_verifying(table) : allocate(allocator, table);
}

static void clear_some(rmi_index_table *table)
{
    size_t left = table->slot_count - table->done, count = left < SLOTS_PER_STEP ? left : SLOTS_PER_STEP;
    memset(table->slots + table->done, 0, count * sizeof *table->slots);
    table->done += count;
    if (count == left)
        table->phase = RMI_TABLE_PARSING;
}

static rm_result parse_some(const rm_allocator *allocator, rmi_index_table *table)
{
    rm_result result = RM_PENDING;
    for (int i = 0; i < LINES_PER_STEP && result == RM_PENDING; i++) {
        size_t before = table->index.files.count;
        result = rmi_site_index_parse_line(allocator, &table->index, &table->lines);
        if (table->index.files.count > before)
            insert_last_file(table);
    }
    return result;
}

rm_result rmi_index_table_build(const rm_allocator *allocator, rmi_index_table *table, rmi_file file)
{
    rm_result result = table->phase == RMI_TABLE_READING ? read_some(allocator, table, file) : RM_PENDING;
    if (result == RM_PENDING && table->phase == RMI_TABLE_VERIFYING)
        result = verify_some(allocator, table);
    if (result == RM_PENDING && table->phase == RMI_TABLE_CLEARING)
        clear_some(table);
    if (result == RM_PENDING && table->phase == RMI_TABLE_PARSING)
        result = parse_some(allocator, table);
    return result;
}
