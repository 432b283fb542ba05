/* Hashes, compares and copies content of any size, one block at a time. */
#include "disk/content.h"

#include "base/assert.h"
#include "base/hash.h"

#include <string.h>

#define BLOCK_SIZE 16384

static rm_result read_content_bytes(uint64_t offset, void *buffer, size_t size, void *user)
{
    const rm_bytes *bytes = user;
    RMI_ASSERT(offset + size <= bytes->size);
    memcpy(buffer, (const char *)bytes->data + offset, size);
    return RM_OK;
}

rmi_content rmi_content_of_bytes(const rm_bytes *bytes)
{
    return (rmi_content){.size = bytes->size, .read = read_content_bytes, .user = (void *)bytes};
}

static rm_result read_content_file(uint64_t offset, void *buffer, size_t size, void *file)
{
    return rmi_file_read(*(const rmi_file *)file, offset, buffer, size);
}

rmi_content rmi_content_of_file(const rmi_file *file, uint64_t size)
{
    return (rmi_content){.size = size, .read = read_content_file, .user = (void *)file};
}

/* One pass over some content, which hashes it on the way. */
typedef struct content_pass {
    rmi_hasher hash;
    rmi_content content;
    uint64_t offset; /* of the block */
    size_t size;
    rm_result result;
    char block[BLOCK_SIZE];
} content_pass;

static void start_pass(content_pass *p, rmi_content content)
{
    rmi_hasher_start(&p->hash);
    p->content = content;
    p->offset = p->size = 0;
    p->result = RM_OK;
}

/* False at the end, or once p->result is a failure. */
static bool next_block(content_pass *p)
{
    p->offset += p->size;
    uint64_t left = p->content.size - p->offset;
    p->size = left < BLOCK_SIZE ? (size_t)left : BLOCK_SIZE;
    if (p->result != RM_OK || p->size == 0)
        return false;
    p->result = p->content.read(p->offset, p->block, p->size, p->content.user);
    if (p->result == RM_OK)
        rmi_hasher_add(&p->hash, p->block, p->size);
    return p->result == RM_OK;
}

rm_result rmi_content_hash(rmi_content content, uint64_t *hash)
{
    content_pass p;
    start_pass(&p, content);
    while (next_block(&p))
        continue;
    *hash = rmi_hasher_finish(&p.hash).low;
    return p.result;
}

rm_result rmi_content_compare(rmi_content a, rmi_content b, bool *equal, uint64_t *hash)
{
    content_pass p;
    start_pass(&p, a);
    for (*equal = a.size == b.size; *equal && next_block(&p);) {
        char other[BLOCK_SIZE];
        p.result = b.read(p.offset, other, p.size, b.user);
        *equal = p.result == RM_OK && memcmp(p.block, other, p.size) == 0;
    }
    *hash = rmi_hasher_finish(&p.hash).low;
    return p.result;
}

rm_result rmi_content_copy(rmi_content content, const char *path, uint64_t *hash)
{
    rmi_file file;
    uint64_t old_size;
    rm_result result = rmi_file_claim(path, &file, &old_size);
    if (result != RM_OK)
        return result;
    RMI_ASSERT(old_size == 0);
    content_pass p;
    start_pass(&p, content);
    while (next_block(&p))
        p.result = rmi_file_write(file, path, p.offset, p.block, p.size);
    *hash = rmi_hasher_finish(&p.hash).low;
    result = p.result == RM_OK ? rmi_file_flush(file, path) : p.result;
    rmi_file_close(file);
    return result;
}
