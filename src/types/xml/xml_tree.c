/* Allocates and frees the memory of XML trees. */
#include "types/xml/xml_tree.h"

#include <string.h>

#define SMALLEST_CHUNK 512
#define LARGEST_CHUNK 65536

typedef struct rmi_xml_chunk {
    struct rmi_xml_chunk *next;
    size_t size, used; /* bytes, this header included */
} rmi_xml_chunk;

static rmi_xml_chunk *add_tree_chunk(rmi_xml_tree *tree, size_t needed)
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
        chunk = add_tree_chunk(tree, needed);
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

rmi_xml_tree *rmi_xml_tree_create(const rm_allocator *allocator, const char *name, size_t file_size)
{
    rmi_xml_tree *tree = RMI_NEW(allocator, rmi_xml_tree);
    if (!tree)
        return NULL;
    tree->allocator = *allocator;
    /* Many manifests are a few lines, and count against a budget, so their chunks are small too. */
    tree->chunk_size = file_size < SMALLEST_CHUNK  ? SMALLEST_CHUNK
                       : file_size > LARGEST_CHUNK ? LARGEST_CHUNK
                                                   : file_size;
    if (name && !(tree->name = rmi_xml_copy(tree, name, strlen(name)))) {
        RMI_DELETE(allocator, tree);
        return NULL;
    }
    return tree;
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
