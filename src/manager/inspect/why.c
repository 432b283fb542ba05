/* rm_why: a walk up from a resource, with a line for each root that it reaches. */
#include "manager/inspect/chains.h"
#include "store/detail.h"

#define MOST_CHAINS 100
#define VISITS_COUNTED 4096 /* once it has its chains, the walk goes on only this far to count the rest */

typedef struct answer {
    rm_manager *rm;
    rmi_walk walk;
    rmi_text text;
    size_t chains;
} answer;

static bool answer_has_room(answer *a)
{
    return ++a->chains <= MOST_CHAINS;
}

static void end_line(answer *a, const rmi_visit *visit)
{
    rmi_write_chain(&a->walk, visit, &a->text);
    rmi_text_printf(&a->text, "\n");
}

/* A line for each thing outside the graph that holds the visit's resource. */
static void write_roots(answer *a, const rmi_visit *visit)
{
    uint64_t state = rmi_resource_state(visit->resource);
    if ((state & RMI_REFS) && answer_has_room(a)) {
        rmi_write_caller(a->rm, visit->resource, &a->text);
        end_line(a, visit);
    } else if (!(state & RMI_WANTED) && answer_has_room(a)) {
        rmi_text_printf(&a->text, "the cache");
        end_line(a, visit);
    }
    RMI_EACH_HOLDER (link, visit->resource) {
        const rmi_edge *edge = RMI_ITEM(link, rmi_edge, link);
        if (!rmi_edge_holder(edge) && answer_has_room(a)) {
            rmi_write_root(&a->rm->store, edge, &a->text);
            end_line(a, visit);
        }
    }
}

static void write_answer(answer *a)
{
    size_t at = 0;
    for (; at < a->walk.count && (a->chains <= MOST_CHAINS || at < VISITS_COUNTED); at++) {
        write_roots(a, &a->walk.visits[at]);
        rmi_walk_follow(&a->walk, at);
    }
    if (a->chains > MOST_CHAINS)
        rmi_text_printf(&a->text, "and %s%zu more\n", at < a->walk.count ? "at least " : "", a->chains - MOST_CHAINS);
    if (a->chains)
        return;
    rmi_text_printf(&a->text, "the cache (a cycle that nothing else holds)");
    end_line(a, &a->walk.visits[a->walk.count - 1]);
}

static void write_pool_charges(rmi_store *store, const rmi_resource *resource, rmi_text *text)
{
    const rmi_version *current = rmi_current_of(resource);
    const rmi_resource_links *links = rmi_links_if_any(resource); /* which it has if it has levels of detail */
    for (uint32_t i = 0; i < store->pool_count; i++) {
        const rmi_pool *pool = store->pools[i];
        if (!rmi_charge_of(current, pool))
            continue;
        rmi_text_printf(text, "it takes %zu bytes of pool \"%s\"", rmi_charge_of(current, pool), pool->name);
        const rmi_charges *charges = current->charges;
        if (charges->level_pool == pool)
            rmi_text_printf(text, ", at level of detail %u", (unsigned)charges->level);
        if (charges->level_pool == pool && links->detail->wish < charges->level)
            rmi_text_printf(text, "; level %u is wanted, with importance %d", (unsigned)links->detail->wish,
                            links->detail->importance);
        rmi_text_printf(text, "\n");
    }
}

size_t rm_why(rm_manager *rm, rm_handle handle, char *text, size_t capacity)
{
    answer a = {.rm = rm, .text = rmi_text_fixed(text, text ? capacity : 0)};
    if (!rmi_manager_lock(rm))
        return 0;
    rmi_scheduler_catch_up(&rm->scheduler, 0);
    rmi_resource *resource = rmi_resource_find(&rm->store, handle);
    if (resource) {
        rmi_walk_begin(&a.walk, &rm->store, RMI_WALK_UP, SIZE_MAX);
        rmi_walk_add(&a.walk, resource);
        write_answer(&a);
        write_pool_charges(&rm->store, resource, &a.text);
        if (a.walk.cut_short)
            a.text = rmi_text_fixed(text, text ? capacity : 0);
        rmi_walk_end(&a.walk);
    } else {
        rmi_fail_stale(handle);
    }
    rmi_manager_unlock(rm);
    return a.text.length;
}
