/* Catching up with releases. A release only queues its resource; the review then decides what becomes of it. */
#ifndef RMI_STORE_REVIEW_H
#define RMI_STORE_REVIEW_H

#include "store/record.h"

/* Releases the members of destroyed groups, and reviews queued resources: an unwanted one is cached if it is ready, and
 * freed if it has failed. One that has a load is returned, for the scheduler to cancel. NULL when all are done, or the
 * budget is spent. */
rmi_resource *rmi_review_touched(rmi_store *store, size_t *budget);
/* Whether the review has anything left to do. */
bool rmi_store_has_touched(rmi_store *store);

/* Whether the last slice of the review ran out of budget. Until it has caught up, it leaves newer releases on the
 * stack, so a loop on this ends even while other threads go on releasing. Two such loops review all that came before
 * them. */
static inline bool rmi_review_is_behind(const rmi_store *store)
{
    return store->review.behind;
}

/* These two bracket an update. elapsed_us is the time since the last one, on the cache's clock. */
void rmi_store_begin_update(rmi_store *store, uint64_t elapsed_us);
void rmi_store_end_update(rmi_store *store);
/* Whether the review has yet to finish what was released before this update. */
bool rmi_review_owes_update(const rmi_store *store);

/* Each does one slice, and says whether there is more. The first does an update's other work in the store: releasing
 * replaced data, searching for orphaned cycles, and starting the keep-alive time of what was released. The second only
 * searches, with the long search too if that is the kind given. */
bool rmi_store_upkeep(rmi_store *store);
bool rmi_store_find_orphans(rmi_store *store, rmi_search_kind kind);

#endif
