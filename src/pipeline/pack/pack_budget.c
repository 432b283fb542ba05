/* An allocator that makes the pack writer's jobs wait for memory. */
#include "pipeline/pack/pack_budget.h"

#define SMALLEST_THAT_WAITS ((size_t)64 << 10)
/* A host's cooker may allocate while it holds a lock that the oldest job needs. So that this can't deadlock, one
 * allocation is let past the bound whenever no job has been written for this long. */
#define STALL_US 5000000

void rmi_pack_budget_init(rmi_pack_budget *budget, const rm_allocator *host)
{
    *budget = (rmi_pack_budget){.host = *host, .moved_us = rmi_now_us()};
    rmi_mutex_init(&budget->mutex);
    rmi_condition_init(&budget->changed);
}

void rmi_pack_budget_destroy(rmi_pack_budget *budget)
{
    rmi_condition_destroy(&budget->changed);
    rmi_mutex_destroy(&budget->mutex);
}

bool rmi_pack_budget_is_spent(rmi_pack_budget *budget)
{
    rmi_lock(&budget->mutex);
    bool spent = budget->held >= RMI_PACK_BUDGET_BYTES;
    rmi_unlock(&budget->mutex);
    return spent;
}

void rmi_pack_budget_advance(rmi_pack_budget *budget, uint64_t oldest_job)
{
    rmi_lock(&budget->mutex);
    budget->oldest_job = oldest_job;
    budget->moved_us = rmi_now_us();
    rmi_condition_broadcast(&budget->changed);
    rmi_unlock(&budget->mutex);
}

static bool must_wait(const rmi_pack_account *account, size_t size)
{
    const rmi_pack_budget *budget = account->budget;
    RMI_ASSERT_LOCKED(&budget->mutex);
    bool fits = size <= RMI_PACK_BUDGET_BYTES && budget->held <= RMI_PACK_BUDGET_BYTES - size;
    return !fits && size >= SMALLEST_THAT_WAITS && !account->never_waits && account->job > budget->oldest_job;
}

static void take_bytes(const rmi_pack_account *account, size_t size)
{
    rmi_pack_budget *budget = account->budget;
    rmi_lock(&budget->mutex);
    while (must_wait(account, size)) {
        uint64_t now = rmi_now_us();
        if (now >= budget->moved_us + STALL_US) {
            budget->moved_us = now;
            break;
        }
        rmi_condition_wait(&budget->changed, &budget->mutex, budget->moved_us + STALL_US);
    }
    budget->held += size;
    rmi_unlock(&budget->mutex);
}

static void give_back_bytes(rmi_pack_budget *budget, size_t size)
{
    rmi_lock(&budget->mutex);
    budget->held -= size;
    if (size >= SMALLEST_THAT_WAITS)
        rmi_condition_broadcast(&budget->changed);
    rmi_unlock(&budget->mutex);
}

static void *budget_allocate(size_t size, size_t align, void *user)
{
    const rmi_pack_account *account = user;
    const rm_allocator *host = &account->budget->host;
    take_bytes(account, size);
    void *block = host->alloc(size, align, host->user);
    if (!block)
        give_back_bytes(account->budget, size);
    return block;
}

static void budget_release(void *block, size_t size, void *user)
{
    rmi_pack_budget *budget = ((const rmi_pack_account *)user)->budget;
    budget->host.free(block, size, budget->host.user);
    if (block)
        give_back_bytes(budget, size);
}

rm_allocator rmi_pack_account_allocator(rmi_pack_account *account)
{
    return (rm_allocator){.alloc = budget_allocate, .free = budget_release, .user = account};
}
