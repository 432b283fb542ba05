/* A list of names that can be sorted and searched, ignoring letter case and Unicode composition. */
#ifndef RMI_VFS_NAMES_H
#define RMI_VFS_NAMES_H

#include "base/array.h"

/* The strings stay where they are until the list is freed. */
typedef struct rmi_named {
    const char *name;     /* composed; the key for sorting and searching */
    const char *spelling; /* as it was added; the same pointer as name if that is composed */
    uint64_t size;
    uint32_t tag; /* for the list's owner to use */
} rmi_named;

/* Zeroed, it is empty. */
typedef struct rmi_names {
    RMI_ARRAY(rmi_named) list;
    struct rmi_names_chunk *chunks; /* hold the characters; the newest is first */
} rmi_names;

typedef int rmi_names_order(const char *a, const char *b);

/* Copies the name. Without memory, it returns false and sets the last error. */
bool rmi_names_add(const rm_allocator *allocator, rmi_names *names, const char *spelling, uint64_t size, uint32_t tag);
/* A stable sort. Without memory, it returns false and sets the last error. */
bool rmi_names_sort(const rm_allocator *allocator, rmi_names *names, rmi_names_order *order);
/* The index of the first entry that is not before `name`, in a list sorted by the same order. */
size_t rmi_names_search(const rmi_names *names, const char *name, rmi_names_order *order);
/* In a list sorted by rmi_compare_folded: how many entries, from *first on, are spellings of a composed name. */
size_t rmi_names_matches(const rmi_names *names, const char *name, size_t *first);
void rmi_names_free(const rm_allocator *allocator, rmi_names *names);

/* Fails with RM_ERR_AMBIGUOUS for two files whose spellings are one name. */
rm_result rmi_fail_ambiguous(const char *one, const char *other);

#endif
