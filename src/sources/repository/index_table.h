/* A site's index in memory, as a hash table. It is built in short steps, since an index can list a million files and
 * may arrive in the middle of a game. Once built it never changes. */
#ifndef RMI_SOURCES_INDEX_TABLE_H
#define RMI_SOURCES_INDEX_TABLE_H

#include "base/os/file.h"
#include "sources/repository/signing/index_signature.h"
#include "sources/repository/site_index.h"

typedef enum rmi_index_table_phase {
    RMI_TABLE_READING = 0,
    RMI_TABLE_VERIFYING,
    RMI_TABLE_CLEARING,
    RMI_TABLE_PARSING
} rmi_index_table_phase;

typedef struct rmi_index_table {
    rmi_site_index index; /* its files are in the order of their lines */
    /* Open addressing, at most half full. A slot has 1 + a file's position, or 0 if it is empty. */
    uint32_t *slots;
    size_t slot_count;
    uint64_t seed;                 /* keeps a hostile index from choosing names that collide */
    size_t users;                  /* under the repository's lock */
    const rmi_public_key *key;     /* that must have signed it; or NULL */
    rmi_index_signature signature; /* if there is a key */

    /* While it is being built. */
    rmi_sha256 hash; /* of the signed text */
    rmi_index_table_phase phase;
    size_t done; /* the bytes read or hashed, or the slots cleared */
    size_t line_count;
    rmi_lines lines;
} rmi_index_table;

/* An empty table with one user, for an index file of this size. NULL, with RM_ERR_LIMIT or RM_ERR_NO_MEMORY. */
rmi_index_table *rmi_index_table_create(const rm_allocator *allocator, uint64_t size, const rmi_public_key *key);
/* Does a bounded part of building it from the file. RM_PENDING until it is complete. Fails like rmi_site_index_parse
 * or rmi_file_read. With a key, a missing or wrong signature is RM_ERR_CORRUPT, and no line is parsed. */
rm_result rmi_index_table_build(const rm_allocator *allocator, rmi_index_table *table, rmi_file file);
/* NULL is ignored. */
void rmi_index_table_free(const rm_allocator *allocator, rmi_index_table *table);
/* Ignores letter case and Unicode composition. RM_ERR_NOT_FOUND, with no message, or RM_ERR_AMBIGUOUS. */
rm_result rmi_index_table_find(const rmi_index_table *table, const char *name, const rm_repository_file **file);

#endif
