/* Adding, finding, settling and freeing fetches. */
#include "sources/repository/fetch.h"

#include "base/assert.h"
#include "base/os/thread.h"

#include <string.h>

#define EXPIRIES_PER_CALL 64

void rmi_fetches_init(rmi_fetches *fetches, const rm_allocator *allocator, rmi_holds *holds)
{
    *fetches = (rmi_fetches){.allocator = allocator, .holds = holds};
    rmi_list_init(&fetches->settled);
}

/* ---- Queues ---- */

void rmi_fetch_push(rmi_heap *queue, rmi_fetch *fetch)
{
    RMI_ASSERT(!fetch->queue && fetch->with_driver);
    fetch->queue = queue;
    rmi_heap_insert(queue, &fetch->place);
}

static void leave_queue(rmi_fetch *fetch)
{
    rmi_heap_remove(fetch->queue, &fetch->place);
    fetch->queue = NULL;
}

rmi_fetch *rmi_fetch_pop(rmi_heap *queue)
{
    if (!queue->first)
        return NULL;
    rmi_fetch *fetch = RMI_ITEM(queue->first, rmi_fetch, place);
    leave_queue(fetch);
    return fetch;
}

static void raise_priority(rmi_fetch *fetch, int priority)
{
    if (-(int64_t)priority >= fetch->place.rank)
        return;
    rmi_heap *queue = fetch->queue;
    if (queue)
        leave_queue(fetch);
    fetch->place.rank = -(int64_t)priority;
    if (queue)
        rmi_fetch_push(queue, fetch);
}

/* ---- Freeing ---- */

static void free_if_unused(rmi_fetches *fetches, rmi_fetch *fetch)
{
    if (fetch->wanted || fetch->with_driver)
        return;
    RMI_ASSERT(!fetch->queue && !fetch->download);
    rmi_hold_end(fetches->holds, &fetch->hold);
    if (fetch->verifying)
        rmi_file_close(fetch->verifying->file);
    RMI_DELETE(fetches->allocator, fetch->verifying);
    rmi_free_string(fetches->allocator, fetch->name);
    rmi_free_string(fetches->allocator, fetch->urls);
    rmi_free_string(fetches->allocator, fetch->message);
    RMI_DELETE(fetches->allocator, fetch);
}

void rmi_fetch_release(rmi_fetches *fetches, rmi_fetch *fetch)
{
    fetch->with_driver = false;
    free_if_unused(fetches, fetch);
}

static void remove_from_map(rmi_fetches *fetches, const rmi_fetch *fetch)
{
    rmi_fetch *before = rmi_map_get(&fetches->by_id, fetch->id);
    if (before != fetch) {
        while (before->next_with_id != fetch)
            before = before->next_with_id;
        before->next_with_id = fetch->next_with_id;
    } else if (fetch->next_with_id) {
        (void)rmi_map_put(fetches->allocator, &fetches->by_id, fetch->id, fetch->next_with_id); /* never fails */
    } else {
        rmi_map_remove(&fetches->by_id, fetch->id);
    }
    if (fetches->by_id.count == 0) { /* a burst of downloads should not leave a large table behind */
        rmi_map_free(fetches->allocator, &fetches->by_id);
        fetches->by_id = (rmi_map){0};
    }
}

/* A fetch that is running is left for the driver to end. One that has arrived is still reported. */
static void forget(rmi_fetches *fetches, rmi_fetch *fetch)
{
    RMI_ASSERT(fetch->wanted);
    remove_from_map(fetches, fetch);
    rmi_list_remove(&fetch->settled_link);
    fetch->wanted = false;
    if (fetch->queue && !fetch->settled) {
        leave_queue(fetch);
        fetch->with_driver = false;
    }
    free_if_unused(fetches, fetch);
}

void rmi_fetches_free(rmi_fetches *fetches)
{
    rmi_heap *queues[] = {&fetches->checks, &fetches->downloads, &fetches->verifications, &fetches->arrived};
    for (size_t i = 0; i < sizeof queues / sizeof queues[0]; i++) {
        for (rmi_fetch *fetch; (fetch = rmi_fetch_pop(queues[i])) != NULL;) {
            if (fetch->wanted)
                forget(fetches, fetch);
            rmi_fetch_release(fetches, fetch);
        }
    }
    for (rmi_link *link; (link = rmi_list_pop(&fetches->settled)) != NULL;)
        forget(fetches, RMI_ITEM(link, rmi_fetch, settled_link));
    RMI_ASSERT(fetches->by_id.count == 0);
}

/* ---- Requests and outcomes ---- */

static rmi_fetch *find(const rmi_fetches *fetches, const rm_file_request *request, rm_id id)
{
    rmi_fetch *fetch = rmi_map_get(&fetches->by_id, id);
    const char *urls = request->urls ? request->urls : "";
    while (fetch &&
           (rmi_compare_folded(fetch->name, request->name) != 0 || strcmp(fetch->urls ? fetch->urls : "", urls) != 0))
        fetch = fetch->next_with_id;
    return fetch;
}

static rm_result add(rmi_fetches *fetches, const rm_file_request *request, rm_id id, rmi_heap *queue)
{
    const rm_allocator *allocator = fetches->allocator;
    rmi_fetch *fetch = RMI_NEW(allocator, rmi_fetch);
    if (!fetch)
        return RM_ERR_NO_MEMORY;
    fetch->id = id;
    fetch->name = rmi_copy_string(allocator, request->name);
    fetch->urls = request->urls ? rmi_copy_string(allocator, request->urls) : NULL;
    fetch->next_with_id = rmi_map_get(&fetches->by_id, id);
    if (!fetch->name || (request->urls && !fetch->urls) || !rmi_map_put(allocator, &fetches->by_id, id, fetch)) {
        free_if_unused(fetches, fetch);
        return RM_ERR_NO_MEMORY;
    }
    fetch->wanted = fetch->with_driver = true;
    fetch->asked_us = rmi_now_us();
    fetch->place = (rmi_heap_node){.rank = -(int64_t)request->priority, .order = fetches->added++};
    rmi_fetch_push(queue, fetch);
    return RM_PENDING;
}

rm_result rmi_fetch_request(rmi_fetches *fetches, const rm_file_request *request, rm_id id, rmi_heap *queue)
{
    rmi_fetch *other = find(fetches, request, id);
    if (other && !other->settled) {
        raise_priority(other, request->priority);
        return RM_PENDING;
    }
    /* Another thread's fetch has settled meanwhile. It may have been reported already, so it cannot be waited for. */
    if (other)
        forget(fetches, other);
    return add(fetches, request, id, queue);
}

bool rmi_fetch_take_outcome(rmi_fetches *fetches, const rm_file_request *request, rm_id id, rmi_fetch_outcome *outcome)
{
    rmi_fetch *fetch = find(fetches, request, id);
    if (!fetch)
        return false;
    if (!fetch->settled) {
        raise_priority(fetch, request->priority);
        *outcome = (rmi_fetch_outcome){.result = RM_PENDING};
        return true;
    }
    *outcome = fetch->outcome;
    if (outcome->result != RM_OK && outcome->result != RM_ERR_NOT_FOUND)
        rm_fail(outcome->result, "%s",
                fetch->message ? fetch->message : "the download failed (no memory for the message)");
    forget(fetches, fetch);
    return true;
}

void rmi_fetch_cancel(rmi_fetches *fetches, const char *name, rm_id id)
{
    for (rmi_fetch *fetch = rmi_map_get(&fetches->by_id, id), *next; fetch; fetch = next) {
        next = fetch->next_with_id;
        if (rmi_compare_folded(fetch->name, name) == 0)
            forget(fetches, fetch);
    }
}

void rmi_fetch_settle(rmi_fetches *fetches, rmi_fetch *fetch, rmi_fetch_outcome outcome, char *message)
{
    RMI_ASSERT(!fetch->settled && outcome.result != RM_PENDING);
    fetch->settled = true;
    fetch->settled_us = rmi_now_us();
    fetch->outcome = outcome;
    fetch->message = message;
    if (fetch->wanted)
        rmi_list_append(&fetches->settled, &fetch->settled_link);
    rmi_fetch_push(&fetches->arrived, fetch);
}

uint64_t rmi_fetches_expire(rmi_fetches *fetches, uint64_t now_us)
{
    for (int expired = 0; !rmi_list_empty(&fetches->settled); expired++) {
        rmi_fetch *oldest = RMI_ITEM(fetches->settled.next, rmi_fetch, settled_link);
        uint64_t due_us = oldest->settled_us + RMI_OUTCOME_LIFE_US;
        if (due_us > now_us || expired == EXPIRIES_PER_CALL)
            return due_us;
        forget(fetches, oldest);
    }
    return RMI_NO_DEADLINE;
}
