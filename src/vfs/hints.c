/* The names of a mount that a missing one might have been meant for.
 *
 * A slip leaves either the start or the end of a name intact, so the one that was meant lies close by in one of two
 * sorted lists. Only those neighbours are compared. */
#include "vfs/hints.h"

#include "vfs/table.h"

#include <string.h>

#define MOST_NAMES ((size_t)1 << 17) /* of a larger mount, only some are ever suggested */
#define NEIGHBOURS ((size_t)32)      /* on each side, in each list */
#define NAMES_LISTED_PER_MISS 16     /* on average: the larger a mount, the more misses share one listing */

typedef struct gathering {
    const rm_allocator *allocator;
    const rmi_mount *mount;
    rmi_names by_start, by_end;
} gathering;

static int compare_backward(const char *a, const char *b)
{
    size_t a_left = strlen(a);
    size_t b_left = strlen(b);
    while (a_left > 0 && b_left > 0) {
        int difference = (unsigned char)rmi_lower(a[--a_left]) - (unsigned char)rmi_lower(b[--b_left]);
        if (difference != 0)
            return difference;
    }
    return (a_left > 0) - (b_left > 0);
}

static bool gather_name(const char *inner, uint64_t size, void *context)
{
    gathering *gathered = context;
    char name[RM_MAX_NAME + 1];
    if (!rmi_mount_outer_name(gathered->mount, inner, name))
        return true;
    return rmi_names_add(gathered->allocator, &gathered->by_start, name, size, 0) &&
           gathered->by_start.list.count < MOST_NAMES;
}

static bool sort_both_ways(gathering *gathered)
{
    size_t count = gathered->by_start.list.count;
    if (!RMI_RESERVE(gathered->allocator, &gathered->by_end.list, count))
        return false;
    for (size_t i = 0; i < count; i++)
        gathered->by_end.list.items[i] = gathered->by_start.list.items[i];
    gathered->by_end.list.count = count;
    return rmi_names_sort(gathered->allocator, &gathered->by_start, rmi_compare_folded) &&
           rmi_names_sort(gathered->allocator, &gathered->by_end, compare_backward);
}

static void swap_names(rmi_names *a, rmi_names *b)
{
    rmi_names held = *a;
    *a = *b;
    *b = held;
}

static void list_again(const rm_allocator *allocator, rmi_mount *mount)
{
    gathering gathered = {.allocator = allocator, .mount = mount};
    /* A listing that fails half way still gives hints. */
    (void)mount->list_names("", gather_name, &gathered, mount->source.user);
    if (sort_both_ways(&gathered)) {
        rmi_lock(&mount->hints.lock);
        swap_names(&mount->hints.by_start, &gathered.by_start);
        swap_names(&mount->hints.by_end, &gathered.by_end);
        rmi_unlock(&mount->hints.lock);
    }
    rmi_names_free(allocator, &gathered.by_start);
    rmi_names_free(allocator, &gathered.by_end);
}

/* Counts a miss, and says whether enough have passed to pay for a new listing. */
static bool count_miss(rmi_hints *hints)
{
    rmi_lock(&hints->lock);
    hints->misses++;
    bool due = hints->by_start.list.count <= 2 * NEIGHBOURS + hints->misses * NAMES_LISTED_PER_MISS;
    if (due)
        hints->misses = 0;
    rmi_unlock(&hints->lock);
    return due;
}

static void offer_neighbours(const rmi_names *names, rmi_names_order *order, const char *name, rmi_nearest *nearest)
{
    size_t count = names->list.count;
    size_t place = rmi_names_search(names, name, order);
    size_t end = (place > NEIGHBOURS ? place : NEIGHBOURS) + NEIGHBOURS;
    end = end < count ? end : count;
    for (size_t i = end > 2 * NEIGHBOURS ? end - 2 * NEIGHBOURS : 0; i < end; i++)
        rmi_nearest_offer(nearest, names->list.items[i].name);
}

void rmi_hints_offer(const rm_allocator *allocator, rmi_mount *mount, const char *name, rmi_nearest *nearest)
{
    /* Its files are somewhere else, and listing them may mean asking a server. */
    if (mount->source.fallback)
        return;
    rmi_hints *hints = &mount->hints;
    if (count_miss(hints))
        list_again(allocator, mount);
    rmi_lock(&hints->lock);
    offer_neighbours(&hints->by_start, rmi_compare_folded, name, nearest);
    if (hints->by_end.list.count > 2 * NEIGHBOURS)
        offer_neighbours(&hints->by_end, compare_backward, name, nearest);
    rmi_unlock(&hints->lock);
}

void rmi_hints_init(rmi_hints *hints)
{
    rmi_mutex_init(&hints->lock);
}

void rmi_hints_destroy(const rm_allocator *allocator, rmi_hints *hints)
{
    rmi_names_free(allocator, &hints->by_start);
    rmi_names_free(allocator, &hints->by_end);
    rmi_mutex_destroy(&hints->lock);
}
