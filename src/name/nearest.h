/* Finding the name that was probably meant, for "did you mean". */
#ifndef RMI_NAME_NEAREST_H
#define RMI_NAME_NEAREST_H

#include <resmgr/basics.h>

#define RMI_MAX_EDITS 8

/* How many bytes must be inserted, removed, replaced or swapped with a neighbour to turn a into b, ASCII letter case
 * aside; limit + 1 if that is more than limit, which is at most RMI_MAX_EDITS. The time is linear. */
size_t rmi_edit_distance(const char *a, const char *b, size_t limit);

/* The best of the candidates offered so far. */
typedef struct rmi_nearest {
    const char *wanted; /* borrowed */
    size_t distance;
    char best[RM_MAX_NAME + 1]; /* "" while none is close */
} rmi_nearest;

/* Close is one edit for every four bytes of the wanted name's last segment: at least one, and at most three. */
void rmi_nearest_init(rmi_nearest *nearest, const char *wanted);
/* Among equals the first in sorted order wins, so that the order of offers doesn't count. */
void rmi_nearest_offer(rmi_nearest *nearest, const char *candidate);

#endif
