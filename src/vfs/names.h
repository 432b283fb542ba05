/* A list of names that can be sorted and searched, ignoring letter case. Zeroed, it is empty. */
#ifndef RMI_VFS_NAMES_H
#define RMI_VFS_NAMES_H

#include "base/array.h"

typedef struct rmi_named {
    const char *name; /* stays where it is until the list is freed */
    uint64_t size;
    uint32_t tag; /* the owner's to use */
} rmi_named;

typedef struct rmi_names {
    RMI_ARRAY(rmi_named) list;
    struct rmi_names_block *blocks; /* the characters, the newest block first */
} rmi_names;

typedef int rmi_names_order(const char *a, const char *b);

/* Copies the name. False, with the last error set, without memory. */
bool rmi_names_add(const rm_allocator *allocator, rmi_names *names, const char *name, uint64_t size, uint32_t tag);
/* Equal names stay in the order added. False, with the last error set, without memory. */
bool rmi_names_sort(const rm_allocator *allocator, rmi_names *names, rmi_names_order *order);
/* The index of the first entry that is not before name, in a list sorted by the same order. */
size_t rmi_names_search(const rmi_names *names, const char *name, rmi_names_order *order);
/* How many entries are this name in some letter case, from *first on, in a list sorted by rmi_compare_folded. */
size_t rmi_names_matches(const rmi_names *names, const char *name, size_t *first);
void rmi_names_free(const rm_allocator *allocator, rmi_names *names);

/* Fails with RM_ERR_AMBIGUOUS, in the same words for every source. */
rm_result rmi_fail_case_twins(const char *one, const char *other);

#endif
