/* Making and freeing XML trees. */
#include "types/xml/xml_tree.h"

#include <resmgr/stream.h>

#include <string.h>

#define DEFAULT_XML_BYTES ((uint64_t)64 << 20)
#define DEFAULT_XML_DEPTH 256
#define LEAST_CHUNK 512
#define MOST_CHUNK 65536

typedef struct rmi_xml_chunk {
    struct rmi_xml_chunk *next;
    size_t size, used; /* bytes, this header included */
} rmi_xml_chunk;

static rmi_xml_chunk *add_chunk(rmi_xml_tree *tree, size_t needed)
{
    /* A large block gets a chunk to itself, behind the current one, whose free space is then not lost. */
    bool large = needed > tree->chunk_size / 4;
    size_t size = sizeof(rmi_xml_chunk) + (large ? needed : tree->chunk_size);
    rmi_xml_chunk *chunk = rmi_alloc(&tree->allocator, size);
    if (!chunk)
        return NULL;
    rmi_xml_chunk **link = large && tree->chunks ? &tree->chunks->next : &tree->chunks;
    *chunk = (rmi_xml_chunk){.next = *link, .size = size, .used = sizeof *chunk};
    *link = chunk;
    return chunk;
}

void *rmi_xml_alloc(rmi_xml_tree *tree, size_t count, size_t size)
{
    if (count > SIZE_MAX / 2 / size) {
        rm_fail(RM_ERR_NO_MEMORY, "an XML tree is too large for this machine");
        return NULL;
    }
    size_t needed = (count * size + sizeof(void *) - 1) & ~(sizeof(void *) - 1);
    rmi_xml_chunk *chunk = tree->chunks;
    if (!chunk || chunk->size - chunk->used < needed)
        chunk = add_chunk(tree, needed);
    if (!chunk)
        return NULL;
    void *block = (char *)chunk + chunk->used;
    chunk->used += needed;
    return block;
}

char *rmi_xml_copy(rmi_xml_tree *tree, const char *chars, size_t length)
{
    char *copy = rmi_xml_alloc(tree, length + 1, 1);
    if (copy) {
        memcpy(copy, chars, length);
        copy[length] = '\0';
    }
    return copy;
}

rmi_xml_tree *rmi_xml_tree_of(const rm_xml *element)
{
    while (element->parent)
        element = element->parent;
    return (rmi_xml_tree *)element;
}

rm_result rmi_xml_check_size(const char *name, uint64_t size, uint64_t limit)
{
    if (size <= limit)
        return RM_OK;
    return rm_fail(RM_ERR_LIMIT, "%s%s%llu bytes of XML are more than the limit of %llu (rm_limits.xml_bytes)",
                   name ? name : "", name ? ": " : "", (unsigned long long)size, (unsigned long long)limit);
}

static rm_result fill_tree(rmi_xml_tree *tree, rm_bytes bytes, const rm_xml_desc *desc)
{
    /* Many manifests are a few lines, and count against a budget: their chunks are small too. */
    tree->chunk_size = bytes.size < LEAST_CHUNK ? LEAST_CHUNK : bytes.size > MOST_CHUNK ? MOST_CHUNK : bytes.size;
    if (desc->name && !(tree->name = rmi_xml_copy(tree, desc->name, strlen(desc->name))))
        return RM_ERR_NO_MEMORY;
    rm_result result = rmi_xml_check_size(desc->name, bytes.size, desc->limits.xml_bytes);
    return result == RM_OK ? rmi_xml_parse(tree, bytes, desc) : result;
}

static const rm_xml *parse_into(const rm_allocator *allocator, rm_bytes bytes, const rm_xml_desc *desc)
{
    rmi_xml_tree *tree = RMI_NEW(allocator, rmi_xml_tree);
    if (!tree)
        return NULL;
    tree->allocator = *allocator;
    if (fill_tree(tree, bytes, desc) != RM_OK) {
        rm_xml_free(&tree->root.element);
        return NULL;
    }
    return &tree->root.element;
}

const rm_xml *rm_xml_parse(rm_bytes bytes, const rm_xml_desc *desc)
{
    if (!bytes.data && bytes.size > 0) {
        rm_fail(RM_ERR_ARGUMENT, "rm_xml_parse: the bytes are NULL");
        return NULL;
    }
    rm_xml_desc full = desc ? *desc : (rm_xml_desc){0};
    full.allocator = rmi_allocator_or_default(&full.allocator);
    if (full.limits.xml_bytes == 0)
        full.limits.xml_bytes = DEFAULT_XML_BYTES;
    if (full.limits.xml_depth == 0)
        full.limits.xml_depth = DEFAULT_XML_DEPTH;
    return parse_into(&full.allocator, bytes, &full);
}

void rm_xml_free(const rm_xml *root)
{
    if (!root)
        return;
    rmi_xml_tree *tree = rmi_xml_tree_of(root);
    rm_allocator allocator = tree->allocator;
    while (tree->chunks) {
        rmi_xml_chunk *chunk = tree->chunks;
        tree->chunks = chunk->next;
        rmi_free(&allocator, chunk, chunk->size);
    }
    RMI_DELETE(&allocator, tree);
}

static void *alloc_in_load(size_t size, size_t align, void *load)
{
    (void)align;
    return rm_load_alloc(load, size);
}

static void leave_to_load(void *block, size_t size, void *load)
{
    (void)block, (void)size, (void)load;
}

rm_bytes rmi_load_xml_bytes(rm_load *load)
{
    rm_stream *file = rm_load_stream(load);
    if (!file || rmi_xml_check_size(NULL, rm_stream_size(file), rm_get_limits(rm_load_manager(load)).xml_bytes) != RM_OK)
        return (rm_bytes){0};
    return rm_load_bytes(load);
}

const rm_xml *rm_load_xml(rm_load *load)
{
    if (!load) {
        rm_fail(RM_ERR_ARGUMENT, "rm_load_xml: load is NULL");
        return NULL;
    }
    rm_bytes bytes = rmi_load_xml_bytes(load);
    if (!bytes.data)
        return NULL;
    rm_manager *rm = rm_load_manager(load);
    rm_xml_desc desc = {.allocator = rm_get_allocator(rm), .limits = rm_get_limits(rm)};
    return parse_into(&(rm_allocator){alloc_in_load, leave_to_load, load}, bytes, &desc);
}
