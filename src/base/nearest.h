/* Finding the name that was probably meant, for "did you mean". */
#ifndef RMI_BASE_NEAREST_H
#define RMI_BASE_NEAREST_H

#include <resmgr/basics.h>

#define RMI_MAX_EDITS 8

/* How many bytes must be inserted, removed, replaced or swapped with a neighbour to turn a into b, ignoring ASCII
 * letter case; limit + 1 if that is more than limit, which is at most RMI_MAX_EDITS. The time is linear. */
size_t rmi_edit_distance(const char *a, const char *b, size_t limit);

/* The best of the candidates offered so far. */
typedef struct rmi_nearest {
    const char *wanted; /* borrowed */
    size_t distance;
    char best[RM_MAX_NAME + 1]; /* "" while none is close */
} rmi_nearest;

/* A candidate is close if it needs at most one edit for every four bytes of the wanted file name, from 1 up to 3. */
void rmi_nearest_init(rmi_nearest *nearest, const char *wanted);
/* Of equally close ones the first in sorted order wins, so that the order of the offers doesn't matter. */
void rmi_nearest_offer(rmi_nearest *nearest, const char *candidate);

#endif
