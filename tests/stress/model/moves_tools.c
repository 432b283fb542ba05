/* Moves that inspect and trace, and those on types, loaders and the manager's own details. */
#include "model.h"

typedef struct inspection {
    player *player;
    size_t references;
} inspection;

static bool count_references(const rm_resource_info *info, void *user)
{
    inspection *i = user;
    size_t own = references_to(i->player, info->handle);
    EXPECT(is_solo(i->player->game) ? info->references == own : info->references >= own);
    i->references += own;
    return true;
}

static bool inspect(player *p)
{
    inspection i = {p};
    EXPECT_OK(rm_inspect(p->rm, RM_ANY_TYPE, count_references, &i));
    EXPECT(i.references == p->held_count);
    return true;
}

static bool play_in_visit(const rm_resource_info *info, void *user)
{
    play_nested_move(user);
    EXPECT(strlen(info->name) < NAME_SIZE);
    return !one_in(user, 3);
}

static bool meddle_while_inspecting(player *p)
{
    if (p->nested)
        return false;
    EXPECT_OK(rm_inspect(p->rm, RM_ANY_TYPE, play_in_visit, p));
    return true;
}

static bool ask_why(player *p)
{
    item it;
    if (!pick_item(p, &it))
        return false;
    char text[16384];
    size_t length = rm_why(p->rm, it.handle, text, sizeof text);
    EXPECT(length > 0 && (length >= sizeof text || length == strlen(text)));
    EXPECT(length >= sizeof text || strstr(text, references_to(p, it.handle) ? "caller" : "group"));
    return true;
}

static void check_json(rm_writer *writer)
{
    EXPECT(writer->size > 2 && writer->data[0] == '{' && memchr(writer->data + writer->size - 2, '}', 2));
    rm_writer_free(writer);
}

static bool write_snapshot(player *p)
{
    rm_writer writer = rm_writer_growing(NULL);
    EXPECT_OK(rm_snapshot_write(p->rm, &writer));
    check_json(&writer);
    if (p->number == 0 && one_in(p, 8))
        EXPECT_OK(rm_snapshot_save(p->rm, p->game->json_path));
    return true;
}

static bool start_trace(player *p)
{
    EXPECT_OK(rm_trace_start(p->rm, (size_t)16 << 10));
    return p->game->has_trace = true;
}

static bool end_trace(player *p)
{
    bool had_trace = p->game->has_trace, keeps = one_in(p, 2);
    EXPECT_OK(keeps ? rm_trace_stop(p->rm) : rm_trace_discard(p->rm));
    p->game->has_trace &= keeps;
    return had_trace;
}

static bool write_trace(player *p)
{
    rm_writer writer = rm_writer_growing(NULL);
    rm_result result = rm_trace_write(p->rm, &writer);
    EXPECT(result == RM_OK || result == RM_ERR_NOT_FOUND);
    EXPECT(p->number > 0 || (result == RM_OK) == p->game->has_trace);
    if (result == RM_OK)
        check_json(&writer);
    if (p->number == 0 && one_in(p, 8))
        EXPECT_RESULT(rm_trace_save(p->rm, p->game->json_path), result);
    return result == RM_OK;
}

static uint64_t begin_zone(const rm_zone *zone, void *user)
{
    ((game *)user)->open_zones++;
    return strlen(zone->name) + 1;
}

static void end_zone(uint64_t token, void *user)
{
    EXPECT(token > 0 && ((game *)user)->open_zones-- > 0);
}

static bool set_zone_hooks(player *p)
{
    EXPECT_OK(rm_set_zone_hooks(p->rm, one_in(p, 2) ? &(rm_zone_hooks){begin_zone, end_zone, p->game} : NULL));
    return true;
}

static bool ask_about_types(player *p)
{
    const game *g = p->game;
    subject s = {PLAIN, (uint8_t)pick(p, FILES)};
    kind k = kind_of(s);
    EXPECT(rm_find_type(p->rm, kind_names[k]) == g->types[k] && rm_type_for_name(p->rm, name_of(s)) == g->types[k]);
    EXPECT(strcmp(rm_type_name(p->rm, g->types[k]), kind_names[k]) == 0);
    EXPECT(rm_type_base(p->rm, g->types[k]) == (k == SCRIPT ? g->types[NODE] : 0));
    EXPECT_REFUSAL(rm_register_type(p->rm, &(rm_type_desc){.name = kind_names[k]}), RM_ERR_EXISTS);
    EXPECT_REFUSAL(rm_type_for_name(p->rm, "a.variant"), RM_ERR_AMBIGUOUS);
    EXPECT(rm_get_allocator(p->rm).user == &g->memory &&
           rm_get_limits(p->rm).open_files == g->config.limits.open_files);
    return true;
}

static rm_result load_nothing(rm_load *load, void *user)
{
    (void)user;
    return rm_load_fail(load, RM_ERR_UNSUPPORTED, "the spare loader was chosen");
}

/* A manager keeps what it knows of a loader for its whole life, so a long game must not go on adding them. */
static bool register_and_unregister_loader(player *p)
{
    if (p->game->spare_loaders++ >= 8)
        return false;
    rm_loader_desc desc = {p->game->types[NODE], .extensions = "spare", .load = load_nothing, .user = p};
    EXPECT_OK(rm_register_loader(p->rm, &desc));
    EXPECT(rm_type_for_name(p->rm, "a.spare") == desc.type && rm_unregister_loaders(p->rm, p) == 1);
    EXPECT_REFUSAL(rm_type_for_name(p->rm, "a.spare"), RM_ERR_NOT_FOUND);
    return true;
}

static void clean_up(void *data)
{
    game *g = data;
    EXPECT(rmi_list_empty(&g->things) && g->attached);
    g->attached = false;
}

static bool attach(player *p)
{
    game *g = p->game;
    EXPECT(rm_find_attachment(p->rm, "game") == (g->attached ? g : NULL));
    EXPECT_RESULT(rm_attach(p->rm, "game", g, clean_up), g->attached ? RM_ERR_EXISTS : RM_OK);
    rm_log(p->rm, RM_LOG_INFO, "the game is attached");
    return g->attached = true;
}

const move tool_moves[] = {
    MOVE(inspect, 1, 0),
    MOVE(meddle_while_inspecting, 1, 0),
    MOVE(ask_why, 2, 0),
    MOVE(write_snapshot, 1, 0),
    MOVE(start_trace, 1, MAIN_ONLY),
    MOVE(end_trace, 1, MAIN_ONLY),
    MOVE(write_trace, 1, 0),
    MOVE(set_zone_hooks, 1, 0),
    MOVE(ask_about_types, 1, 0),
    MOVE(register_and_unregister_loader, 1, MAIN_ONLY),
    MOVE(attach, 1, MAIN_ONLY),
    {0},
};
