/* Bounds the memory of the pack writer's jobs. A cooked file's size is known only once its cooker allocates, so the
 * bound is kept in the allocator: a large allocation that would pass it waits for earlier jobs to be written. */
#ifndef RMI_PIPELINE_PACK_BUDGET_H
#define RMI_PIPELINE_PACK_BUDGET_H

#include "base/os/thread.h"

#define RMI_PACK_BUDGET_BYTES ((size_t)256 << 20)

typedef struct rmi_pack_budget {
    rm_allocator host;
    rmi_mutex mutex; /* guards the rest; it may be taken under the writer's mutex */
    rmi_condition changed;
    size_t held;         /* bytes */
    uint64_t oldest_job; /* the next one to be written, which never waits */
    uint64_t moved_us;   /* when a job was last written, or let past the bound */
} rmi_pack_budget;

/* One thread's use of a budget. */
typedef struct rmi_pack_account {
    rmi_pack_budget *budget;
    uint64_t job;     /* the one being encoded */
    bool never_waits; /* for the thread that writes the jobs, since all the others wait for it */
} rmi_pack_account;

void rmi_pack_budget_init(rmi_pack_budget *budget, const rm_allocator *host);
void rmi_pack_budget_destroy(rmi_pack_budget *budget);
bool rmi_pack_budget_is_spent(rmi_pack_budget *budget);
/* Says that the jobs before this one are written. UINT64_MAX ends all waiting. */
void rmi_pack_budget_advance(rmi_pack_budget *budget, uint64_t oldest_job);
/* It points to the account. A block may be freed through any account of the same budget. */
rm_allocator rmi_pack_account_allocator(rmi_pack_account *account);

#endif
