/* A repository's index: the list of its files. docs/formats/repository-index.md describes the format. */
#ifndef RMI_SOURCES_SITE_INDEX_H
#define RMI_SOURCES_SITE_INDEX_H

#include "base/array.h"
#include "common/lines.h"

#include <resmgr/repository.h>

#define RMI_INDEX_NAME "resmgr-index.txt"
#define RMI_INDEX_LIMIT (256u << 20) /* bytes */
#define RMI_BY_HASH_FOLDER "resmgr-by-hash"
#define RMI_BY_HASH_PATH_SIZE (sizeof RMI_BY_HASH_FOLDER "/00/.bin" + 64)

typedef struct rmi_site_index {
    char *text; /* the files' strings point into it */
    size_t size;
    bool by_hash;                        /* the site also has each file at its rmi_by_hash_path */
    RMI_ARRAY(rm_repository_file) files; /* sorted by path, whatever its case */
} rmi_site_index;

/* Takes over text, which is size + 1 bytes with a NUL at the end, even if it fails. Fails with RM_ERR_NOT_FOUND
 * if the text is not an index at all, and otherwise with RM_ERR_CORRUPT or RM_ERR_UNSUPPORTED. */
rm_result rmi_site_index_parse(const rm_allocator *allocator, char *text, size_t size, rmi_site_index *index);
/* The same parse a line at a time, except that the files stay unsorted. rmi_site_index_parse_line returns RM_PENDING
 * until it has taken the last line. Whatever the results, rmi_site_index_free must follow. */
rm_result rmi_site_index_begin(char *text, size_t size, rmi_site_index *index, rmi_lines *lines);
rm_result rmi_site_index_parse_line(const rm_allocator *allocator, rmi_site_index *index, rmi_lines *lines);
void rmi_site_index_free(const rm_allocator *allocator, rmi_site_index *index);
/* Finds a name in any letter case. Fails with RM_ERR_NOT_FOUND, which sets no message, or RM_ERR_AMBIGUOUS. */
rm_result rmi_site_index_find(const rmi_site_index *index, const char *name, const rm_repository_file **file);

/* Where in a site the immutable copy of the file with this hash is: "resmgr-by-hash/ab/ab12...ef.bin". */
void rmi_by_hash_path(const char *sha256, char out[RMI_BY_HASH_PATH_SIZE]);

/* Puts files in the order of an index. */
void rmi_site_index_sort(rm_repository_file *files, size_t count);
/* The index declares copies by hash. */
void rmi_site_index_write(const rm_repository_file *files, size_t count, rmi_text *out);

/* A file with no metadata. */
static inline rm_repository_file rmi_plain_file(const char *path, uint64_t size, const char *sha256)
{
    return (rm_repository_file){
        .path = path, .size = size, .sha256 = sha256, .url = "", .metadata = {"", "", "", "", ""}};
}

#endif
