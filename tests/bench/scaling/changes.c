/* Changing many resources one at a time. Each change must cost what it touches, and not what the manager has. */
#include "scaling.h"

typedef struct things {
    trial *t;
    rm_type type;
    bool cause_is_broken;
} things;

/* "level" needs every file, and with the param "needy" a file needs "cause". */
static rm_result load_thing(rm_load *load, void *user)
{
    const things *s = user;
    rm_load_set_data(load, user, 0);
    if (strcmp(rm_load_name(load), "cause") == 0)
        return s->cause_is_broken ? RM_ERR_CORRUPT : RM_OK;
    if (rm_load_param(load, "needy"))
        rm_load_depend(load, s->type, "cause");
    for (size_t i = 0; strcmp(rm_load_name(load), "level") == 0 && i < s->t->count; i++)
        rm_load_depend(load, s->type, s->t->files[i].name);
    return RM_OK;
}

static void start(things *s, const char *prefix, const char *params)
{
    trial *t = s->t;
    s->type = rm_register_type(t->rm, &(rm_type_desc){.name = "thing"});
    assert_ok(rm_register_loader(t->rm, &(rm_loader_desc){.type = s->type, .load = load_thing, .user = s}));
    must_mount(rm_mount_memory(t->rm, t->files, t->count, NULL));
    must_mount(rm_mount_memory(t->rm, (rm_memory_file[]){{"level", "", 0}, {"cause", "", 0}}, 2, NULL));
    for (size_t i = 0; i < t->count; i++) {
        char name[2 * NAME_SIZE];
        snprintf(name, sizeof name, "%s%s", prefix, t->files[i].name);
        t->handles[i] = rm_acquire_ex(t->rm, &(rm_request){.type = s->type, .name = name, .params = params});
    }
}

static void reload_each(trial *t)
{
    begin_step();
    for (size_t i = 0; i < t->count; i++)
        assert_ok(rm_reload(t->rm, t->handles[i]));
    end_step(t, "reload each");
    rm_update(t->rm, RM_FOREVER);
}

static void choices(trial *t)
{
    things s = {.t = t};
    start(&s, "virtual/", NULL);
    begin_step();
    for (size_t i = 0; i < t->count; i++)
        assert_ok(rm_set_virtual(t->rm, s.type, t->files[i].name, "cause"));
    end_step(t, "choose each");
    rm_update(t->rm, RM_FOREVER);
}

static void failures(trial *t)
{
    things s = {.t = t, .cause_is_broken = true};
    start(&s, "", "needy");
    rm_acquire(t->rm, s.type, "cause");
    s.cause_is_broken = false;
    reload_each(t);
}

static void dependencies(trial *t)
{
    things s = {.t = t};
    start(&s, "", NULL);
    assert_ok(rm_status(t->rm, rm_acquire(t->rm, s.type, "level")));
    reload_each(t);
}

const scenario change_scenarios[] = {{"choices", choices}, {"failures", failures}, {"dependencies", dependencies}, {0}};
