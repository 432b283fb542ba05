/* A list of all that a manager at rest has, as rm_inspect and rm_get show it. */
#include "model.h"

static bool add_entry(const rm_resource_info *info, void *user)
{
    census *c = user;
    EXPECT(c->count < RESOURCES && info->dependency_count <= NEEDS + 1);
    entry *e = &c->entries[c->count++];
    *e = (entry){.item = item_of(info),
                 .status = info->status,
                 .has_message = *info->message != '\0',
                 .cached = info->cached,
                 .references = info->references,
                 .bytes = info->bytes,
                 .mount = info->mount,
                 .hold_count = info->dependency_count};
    for (size_t i = 0; i < info->dependency_count; i++)
        e->holds[i] = (rm_hold){info->dependencies[i].kind, info->dependencies[i].handle};
    for (const rm_hold *holder = info->holders; holder && holder < info->holders + info->holder_count; holder++) {
        if (holder->kind == RM_HOLD_GROUP)
            e->group_holders++;
        else if (holder->handle.bits)
            e->resource_holders++;
        else
            e->old_holders++;
    }
    remark("census: %s %x form %d%s%s%s: %s, %u references, %zu holders; %s", info->name, info->handle.bits,
           e->item.subject.form, info->unique ? ", unique" : "", info->adopted ? ", adopted" : "",
           info->cached ? ", cached" : "", rm_result_name(info->status), (unsigned)info->references, info->holder_count,
           info->message);
    for (size_t i = 0; i < info->holder_count; i++)
        remark("    held by \"%s\" %x, kind %d", info->holders[i].name, info->holders[i].handle.bits,
               info->holders[i].kind);
    return true;
}

void take_census(game *g, census *c)
{
    c->count = 0;
    EXPECT_OK(rm_inspect(g->rm, RM_ANY_TYPE, add_entry, c));
    for (entry *e = c->entries; e < c->entries + c->count; e++)
        e->shown = rm_get(g->rm, e->item.handle);
}

entry *entry_of(census *c, rm_handle handle)
{
    for (entry *e = c->entries; e < c->entries + c->count; e++) {
        if (rm_handle_equal(e->item.handle, handle))
            return e;
    }
    fail_game(__FILE__, __LINE__, "handle %x is held, but the manager doesn't have it", handle.bits);
}
