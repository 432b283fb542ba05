/* Scenarios with many dependencies. The file with the number 0 is the root, and the last is a leaf. */
#include "scaling.h"

typedef enum shape {
    WIDE,   /* the root needs all others */
    DEEP,   /* each needs the next */
    SHARED, /* like WIDE, and all of them need the leaf */
    LADDER, /* each needs the next two */
    RING,   /* each has a soft dependency on the next, and the leaf on the root */
    CYCLE   /* the same with hard ones */
} shape;

typedef struct graph {
    trial *t;
    shape shape;
    rm_type type;
    bool broken_leaf;
    size_t loads;
} graph;

static void need(rm_load *load, const graph *g, size_t from, size_t until)
{
    for (size_t number = from; number < until && number < g->t->count; number++)
        rm_load_depend_ex(load, &(rm_request){g->type, g->t->files[number].name},
                          g->shape == RING ? RM_DEPEND_SOFT : RM_DEPEND_HARD);
}

static rm_result load_node(rm_load *load, void *user)
{
    graph *g = user;
    size_t number = strtoul(strchr(rm_load_name(load), 'f') + 1, NULL, 10), leaf = g->t->count - 1;
    g->loads++;
    if (number == leaf && g->broken_leaf)
        return rm_load_fail(load, RM_ERR_CORRUPT, "the leaf is broken");
    if (number == leaf)
        need(load, g, 0, g->shape >= RING);
    else if (g->shape != WIDE && g->shape != SHARED)
        need(load, g, number + 1, number + (g->shape == LADDER ? 3 : 2));
    else if (number == 0)
        need(load, g, 1, SIZE_MAX);
    else if (g->shape == SHARED)
        need(load, g, leaf, SIZE_MAX);
    rm_load_set_data(load, rm_load_alloc(load, 16), 0);
    return RM_OK;
}

static rm_handle load_root(graph *g, rm_result expected)
{
    rm_handle root = rm_acquire(g->t->rm, g->type, g->t->files[0].name);
    assert_result(rm_status(g->t->rm, root), expected);
    UPDATE_UNTIL(g->t->rm, g->loads >= g->t->count);
    return root;
}

static void start(graph *g)
{
    must_mount(rm_mount_memory(g->t->rm, g->t->files, g->t->count, NULL));
    g->type = rm_register_type(g->t->rm, &(rm_type_desc){.name = "node"});
    assert_ok(rm_register_loader(g->t->rm, &(rm_loader_desc){.type = g->type, .load = load_node, .user = g}));
    begin_step();
}

static void reload_the_leaf(graph *g, rm_handle root)
{
    rm_manager *rm = g->t->rm;
    uint32_t revision = rm_revision(rm, root);
    rm_handle leaf = rm_acquire(rm, g->type, g->t->files[g->t->count - 1].name);
    rm_handle changing = g->shape == RING ? leaf : root;
    assert_ok(rm_reload(rm, leaf));
    UPDATE_UNTIL(rm, rm_revision(rm, changing) != revision);
    assert_ok(rm_release(rm, leaf));
}

static void live_and_die(trial *t, shape chosen)
{
    graph g = {t, chosen};
    start(&g);
    rm_handle root = load_root(&g, RM_OK);
    end_step(t, "load");
    reload_the_leaf(&g, root);
    end_step(t, "reload the leaf");
    uint64_t reloads = rm_get_stats(t->rm, g.type).reloads;
    assert_ok(rm_reload_type(t->rm, g.type));
    await_reloads(t, reloads + t->count);
    for (int i = 0; i < 3; i++) /* until the replaced data has let go of its dependencies */
        rm_update(t->rm, RM_FOREVER);
    end_step(t, "reload all");
    for (size_t i = 0; i < t->count / 10; i++) {
        assert_ok(rm_release(t->rm, rm_acquire(t->rm, g.type, t->files[scattered(t, i)].name)));
        rm_update(t->rm, RM_FOREVER);
    }
    end_step(t, "use a tenth, one a frame");
    assert_ok(rm_release(t->rm, root));
    assert_int_equal(rm_collect(t->rm), t->count);
    end_step(t, "free");
    if (chosen == RING)
        return;
    g.broken_leaf = true;
    load_root(&g, RM_ERR_DEPENDENCY);
    end_step(t, "fail at the leaf");
}

static void wide(trial *t)
{
    live_and_die(t, WIDE);
}

static void deep(trial *t)
{
    live_and_die(t, DEEP);
}

static void shared(trial *t)
{
    live_and_die(t, SHARED);
}

static void ladder(trial *t)
{
    live_and_die(t, LADDER);
}

static void ring(trial *t)
{
    live_and_die(t, RING);
}

static void cycle(trial *t)
{
    graph g = {t, CYCLE};
    start(&g);
    load_root(&g, RM_ERR_CYCLE);
    end_step(t, "fail");
}

const scenario graph_scenarios[] = {
    {"wide", wide}, {"deep", deep}, {"shared", shared}, {"ladder", ladder}, {"ring", ring}, {"cycle", cycle}, {0}};
