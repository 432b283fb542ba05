/* Reading ahead: a load that is about to open its file first tells the sources of the files that are queued behind it.
 *
 * They are told in batches, of loads in one heap and of one priority, so an urgent load does nothing for the others.
 * The window is the batches that the loads have not got through yet. A step adds one batch at most, which keeps it
 * short, and none while the window is full, which bounds what an urgent read can find ahead of it at the disk.
 *
 * A window only remembers places in the order of requests, so loads may be cancelled or moved without its knowing. */
#include "load/step/step.h"

#include <string.h>

/* Batches in a row that were in memory already, after which the next ones are mostly skipped. */
#define WARM_BATCHES 2
/* Skipping lasts this many times as long as such a batch took, so that they waste a hundredth of the time. */
#define REST_FACTOR 100
#define LONGEST_REST_US 20000
#define LOADS_PER_CLOCK_READ 8

typedef struct upcoming_batch {
    size_t size; /* of this allocation */
    size_t count;
    rmi_upcoming_file files[RMI_MOST_UPCOMING];
    uint64_t orders[RMI_MOST_UPCOMING]; /* of their loads */
    char names[];
} upcoming_batch;

static bool is_yet_to_open(const rm_load *load)
{
    return load->phase == RMI_PHASE_MAKE && load->attempt.maker == RMI_FROM_FILE && !load->attempt.opened;
}

static bool is_resting(rmi_read_ahead *ahead)
{
    if (ahead->rest_until_us && ++ahead->skipped % LOADS_PER_CLOCK_READ == 0 && rmi_now_us() >= ahead->rest_until_us)
        ahead->rest_until_us = 0;
    return ahead->rest_until_us != 0;
}

/* ---- Windows ---- */

/* The one that holds a load's place in the heap that it has come from; else NULL. */
static rmi_window *window_covering(rmi_read_ahead *ahead, const rm_load *load)
{
    const rmi_heap_node *place = &load->queue.node;
    for (rmi_window *window = ahead->windows; window < ahead->windows + RMI_WINDOWS; window++) {
        if (window->heap == load->queue.heap && window->rank == place->rank && window->starts[0] <= place->order &&
            place->order < window->starts[window->count])
            return window;
    }
    return NULL;
}

static rmi_window *open_window(rmi_read_ahead *ahead, const rm_load *load)
{
    rmi_window *window = &ahead->windows[ahead->oldest];
    ahead->oldest = (ahead->oldest + 1) % RMI_WINDOWS;
    *window = (rmi_window){.heap = load->queue.heap, .rank = load->queue.node.rank, .starts = {load->queue.node.order}};
    return window;
}

/* Drops the batches before the one that holds a place, which the window covers. */
static void slide_window(rmi_window *window, uint64_t order)
{
    while (order >= window->starts[1])
        memmove(window->starts, window->starts + 1, window->count-- * sizeof *window->starts);
}

/* ---- Gathering a batch ---- */

/* A guess from the name, since probes can't be asked yet. Without one, it is whether any of the type's loaders does. */
static bool may_stream_file(const rm_load *load)
{
    const rmi_loader *named = rmi_loader_by_name(load->scheduler, load->type->id, &load->request, true);
    named = named ? named : rmi_loader_by_name(load->scheduler, 0, &load->request, true);
    if (named)
        return named->desc.stream;
    RMI_EACH_LOADER (loader, load->scheduler, load->type->id) {
        if (loader->desc.stream)
            return true;
    }
    return false;
}

static bool may_stream_cooked_file(const rm_load *load)
{
    RMI_EACH_LOADER (loader, load->scheduler, load->type->id) {
        if (loader->desc.stream && loader->desc.cooked)
            return true;
    }
    return false;
}

/* Lists the loads of the next batch, from a place in the order on. Returns how many, and sets *end to the place after
 * the last that it looked at. */
static size_t pick_loads(rm_load *load, uint64_t from, rm_load *picked[RMI_MOST_UPCOMING], uint64_t *end)
{
    size_t count = 0;
    if (from == load->queue.node.order)
        picked[count++] = load;
    *end = from + count;
    rmi_heap_node *node = rmi_heap_search(load->queue.heap, load->queue.node.rank, from);
    for (size_t looks = count; looks < RMI_MOST_UPCOMING && node && node->rank == load->queue.node.rank; looks++) {
        rm_load *queued = RMI_ITEM(node, rm_load, queue.node);
        if (is_yet_to_open(queued))
            picked[count++] = queued;
        *end = node->order + 1;
        node = rmi_heap_next(node);
    }
    return count;
}

/* The names are copied, since the loads may be gone once the lock is released. NULL without memory. */
static upcoming_batch *describe_loads(rmi_scheduler *scheduler, rm_load *const *picked, size_t count)
{
    size_t size = sizeof(upcoming_batch);
    for (size_t i = 0; i < count; i++)
        size += strlen(picked[i]->request.name) + 1;
    upcoming_batch *batch = rmi_alloc(&scheduler->store->allocator, size);
    if (!batch)
        return NULL;
    batch->size = size;
    batch->count = count;
    char *next = batch->names;
    for (size_t i = 0; i < count; i++) {
        size_t name_size = strlen(picked[i]->request.name) + 1;
        batch->files[i] = (rmi_upcoming_file){.name = memcpy(next, picked[i]->request.name, name_size),
                                              .streams = may_stream_file(picked[i]),
                                              .streams_if_cooked = may_stream_cooked_file(picked[i])};
        batch->orders[i] = picked[i]->queue.node.order;
        next += name_size;
    }
    return batch;
}

/* The batch that follows a window or, if that is NULL, begins with the load. NULL if there is none. */
static upcoming_batch *gather_batch(rm_load *load, rmi_window *window)
{
    if (window && window->count == RMI_WINDOW_BATCHES)
        return NULL;
    rm_load *picked[RMI_MOST_UPCOMING];
    uint64_t end;
    size_t count = pick_loads(load, window ? window->starts[window->count] : load->queue.node.order, picked, &end);
    if (window && count == 0)
        window->starts[window->count] = end;
    /* A load with none behind it would gain nothing. */
    return count > (window ? 0U : 1U) ? describe_loads(load->scheduler, picked, count) : NULL;
}

/* ---- Sending it ---- */

static void note_answer(rmi_read_ahead *ahead, bool was_needed, uint64_t start_us, uint64_t end_us)
{
    if (was_needed)
        ahead->warm_batches = 0;
    else if (ahead->warm_batches < WARM_BATCHES)
        ahead->warm_batches++;
    uint64_t rest_us = (end_us - start_us + 1) * REST_FACTOR;
    if (ahead->warm_batches == WARM_BATCHES)
        ahead->rest_until_us = end_us + (rest_us < LONGEST_REST_US ? rest_us : LONGEST_REST_US);
}

void rmi_read_ahead_for(rm_load *load)
{
    rmi_scheduler *scheduler = load->scheduler;
    rmi_read_ahead *ahead = &scheduler->read_ahead;
    if (ahead->is_busy || is_resting(ahead) || !is_yet_to_open(load))
        return;
    rmi_window *window = window_covering(ahead, load);
    if (window)
        slide_window(window, load->queue.node.order);
    upcoming_batch *batch = gather_batch(load, window);
    if (!batch)
        return;
    if (!window)
        window = open_window(ahead, load);

    ahead->is_busy = true;
    rmi_callback callback;
    rmi_callback_begin(scheduler, &callback, RMI_LOAD_CALLBACK);
    uint64_t start_us = rmi_now_us();
    bool was_needed = rmi_vfs_read_ahead(scheduler->vfs, batch->files, &batch->count);
    uint64_t end_us = rmi_now_us();
    rmi_callback_end(scheduler, &callback);
    ahead->is_busy = false;

    window->starts[++window->count] = batch->orders[batch->count - 1] + 1;
    note_answer(ahead, was_needed, start_us, end_us);
    rmi_free(&scheduler->store->allocator, batch, batch->size);
}
