/* Moves on files, mounts, streams and the choices for virtual names. */
#include "model.h"

/* ---- Files and mounts ---- */

/* Makes a change, and stirs the files whose winner is then another. */
static bool change(player *p, bool (*action)(player *p))
{
    uint32_t before[FILES];
    for (size_t file = 0; file < FILES; file++)
        before[file] = winning_recipe(p->game, file).serial;
    bool done = action(p);
    for (size_t file = 0; file < FILES; file++)
        p->game->stirred[file] |= before[file] != winning_recipe(p->game, file).serial;
    return done;
}

static bool write_one(player *p)
{
    game *g = p->game;
    size_t index = pick(p, SOURCES), file = pick(p, FILES);
    bool deletes = (index > 0 || g->features.flaws) && one_in(p, 4);
    recipe r = deletes ? (recipe){0} : roll_recipe(g, &p->dice, file);
    note(p, "%s of layer %zu is now serial %u", file_name(file), index, (unsigned)r.serial);
    layer *l = &g->layers[index];
    pthread_mutex_lock(&g->shelf);
    memcpy(&l->files[file], &r, sizeof r);
    l->changed[file] = true;
    l->remote[file] = g->features.downloads && one_in(p, 2);
    pthread_mutex_unlock(&g->shelf);
    return true;
}

/* The first layer has every file at first, so it is seldom taken away. */
static bool mount_or_unmount(player *p)
{
    size_t index = one_in(p, 8) ? 0 : 1 + pick(p, LAYERS - 1);
    layer *l = &p->game->layers[index];
    rm_mount old = l->mount;
    note(p, "%s layer %zu", old.bits ? "unmount" : "mount", index);
    if (old.bits) {
        EXPECT_OK(rm_unmount(p->rm, old));
        EXPECT_RESULT(rm_unmount(p->rm, old), RM_ERR_STALE);
        EXPECT(rm_get_mount_label(p->rm, old, NULL, 0) == 0);
        l->mount.bits = 0;
    } else {
        l->mount = mount_layer(p->game, index, (int)pick(p, 3));
        EXPECT(rm_get_mount_label(p->rm, l->mount, NULL, 0) > 0);
    }
    return true;
}

static bool move_one(player *p)
{
    layer *l = &p->game->layers[pick(p, LAYERS)];
    l->priority = (int)pick(p, 4) - 1;
    note(p, "layer %d has priority %d", (int)(l - p->game->layers), l->priority);
    EXPECT_RESULT(rm_set_mount_priority(p->rm, l->mount, l->priority), l->mount.bits ? RM_OK : RM_ERR_STALE);
    return l->mount.bits;
}

static bool edit_file(player *p)
{
    return change(p, write_one);
}

static bool change_mount(player *p)
{
    return change(p, mount_or_unmount);
}

static bool set_mount_priority(player *p)
{
    return change(p, move_one);
}

static bool change_mounts_together(player *p)
{
    EXPECT_OK(rm_begin_mounts(p->rm));
    for (size_t changes = 2 + pick(p, 3); changes > 0; changes--) {
        change(p, one_in(p, 2) ? mount_or_unmount : move_one);
        if (one_in(p, 2))
            acquire_item(p, pick_subject(p), false, true);
        if (one_in(p, 2))
            rm_work(p->rm);
    }
    EXPECT_OK(rm_end_mounts(p->rm));
    EXPECT_RESULT(rm_end_mounts(p->rm), RM_ERR_ARGUMENT);
    return true;
}

void deal_files(player *p)
{
    game *g = p->game;
    for (size_t index = 0; index < LAYERS; index++) {
        layer *l = &g->layers[index];
        for (size_t file = 0; file < FILES; file++) {
            bool present = index == 0 || (index == FOLDER_LAYER ? file % 4 == 2 : one_in(p, 3));
            recipe r = present ? roll_recipe(g, &p->dice, file) : (recipe){0};
            memcpy(&l->files[file], &r, sizeof r);
            l->remote[file] = g->features.downloads && one_in(p, 4);
            if (present && index == FOLDER_LAYER)
                write_to_folder(g, file_name(file), &l->files[file]);
        }
    }
    write_archive_layer(g, &p->dice);
    g->layers[0].mount = mount_layer(g, 0, 0);
}

void unmount_all(player *p)
{
    for (layer *l = p->game->layers; l < p->game->layers + LAYERS; l++) {
        EXPECT_RESULT(rm_unmount(p->rm, l->mount), l->mount.bits ? RM_OK : RM_ERR_STALE);
        l->mount.bits = 0;
    }
}

typedef struct listing {
    const game *game;
    size_t next;
} listing;

static size_t next_present(listing *list, const layer *layers[LAYERS])
{
    while (list->next < FILES && !layers_with(list->game, list->next, layers))
        list->next++;
    return list->next++;
}

static bool check_listed(const rm_entry *listed, void *user)
{
    const layer *layers[LAYERS];
    size_t file = next_present(user, layers);
    EXPECT(file < FILES && strcmp(listed->name, file_name(file)) == 0);
    EXPECT(listed->size == sizeof(recipe) && listed->mount.bits == layers[0]->mount.bits);
    return true;
}

static bool list_files(player *p)
{
    const layer *layers[LAYERS];
    listing list = {p->game};
    EXPECT_OK(rm_list(p->rm, "?.*", check_listed, &list));
    EXPECT(next_present(&list, layers) >= FILES);

    rm_mount mounts[LAYERS];
    size_t file = pick(p, FILES), count = layers_with(p->game, file, layers);
    EXPECT(rm_mounts_of(p->rm, file_name(file), mounts, LAYERS) == count);
    for (size_t i = 0; i < count; i++)
        EXPECT(mounts[i].bits == layers[i]->mount.bits);
    return true;
}

/* ---- Streams, which outlive edits and mounts ---- */

static bool open_or_close_stream(player *p)
{
    stream_model *s = &p->streams[pick(p, STREAMS)];
    rm_stream_close(s->stream);
    const layer *layers[LAYERS];
    size_t file = pick(p, FILES);
    bool present = layers_with(p->game, file, layers) > 0;
    note(p, "stream %s", file_name(file));
    *s = (stream_model){rm_stream_open(p->rm, file_name(file))};
    EXPECT_REFUSAL(s->stream, present ? RM_OK : RM_ERR_NOT_FOUND);
    if (present)
        memcpy(&s->contents, &layers[0]->files[file], sizeof s->contents);
    return present;
}

static bool read_stream(player *p)
{
    stream_model *s = &p->streams[pick(p, STREAMS)];
    if (!s->stream)
        return false;
    size_t offset = pick(p, sizeof(recipe) + 4), size = pick(p, sizeof(recipe)), got;
    if (one_in(p, 2)) {
        EXPECT_RESULT(rm_stream_seek(s->stream, offset), offset <= sizeof(recipe) ? RM_OK : RM_ERR_ARGUMENT);
        s->at = offset <= sizeof(recipe) ? offset : s->at;
    }
    char buffer[sizeof(recipe)];
    EXPECT_OK(rm_stream_read(s->stream, buffer, size, &got));
    EXPECT(got == (size < sizeof(recipe) - s->at ? size : sizeof(recipe) - s->at));
    EXPECT(memcmp(buffer, (const char *)&s->contents + s->at, got) == 0);
    s->at += got;
    EXPECT(rm_stream_tell(s->stream) == s->at && rm_stream_size(s->stream) == sizeof(recipe));
    return true;
}

/* ---- Virtual names ---- */

static const char *const letters[FILES] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};

/* Changes one choice in the model, and gives it as a preference, whose target is NULL if there is none now. */
static rm_preference choose(player *p, rm_preference_layer which, size_t file)
{
    game *g = p->game;
    subject own = {VIRTUAL, (uint8_t)file}, target = {one_in(p, 3) ? VIRTUAL : PLAIN};
    target.file = (uint8_t)pick(p, FILES);
    while (kind_of(target) != kind_of(own))
        target.file = (uint8_t)((target.file + 1) % FILES);
    if (target.file <= file && !g->features.cycles)
        target.form = NAMELESS;
    g->stirred[file] |= !same_subject(target, g->choices[which][file]);
    g->choices[which][file] = target;
    return (rm_preference){kind_names[kind_of(own)], letters[file], target.form == NAMELESS ? NULL : name_of(target),
                           which};
}

static size_t choose_all(player *p, rm_preference_layer which, rm_preference choices[FILES])
{
    size_t count = 0;
    for (size_t file = 0; file < FILES; file++) {
        choices[count] = choose(p, which, file);
        count += choices[count].target != NULL;
    }
    return count;
}

static bool set_virtual(player *p)
{
    if (!p->game->features.aliases)
        return false;
    rm_preference choice = choose(p, RM_PREFER_PLAYER, pick(p, FILES));
    note(p, "virtual/%s is now %s", choice.name, choice.target ? choice.target : "not chosen");
    EXPECT_OK(rm_set_virtual(p->rm, rm_find_type(p->rm, choice.type), choice.name, choice.target));
    return true;
}

static bool set_preferences(player *p)
{
    rm_preference choices[2 * FILES];
    rm_preference_layer which = (rm_preference_layer)((int)pick(p, 3) + RM_PREFER_ALL);
    size_t count = which == RM_PREFER_MOVIEPACK ? 0 : choose_all(p, RM_PREFER_PLAYER, choices);
    count += which == RM_PREFER_PLAYER ? 0 : choose_all(p, RM_PREFER_MOVIEPACK, choices + count);
    EXPECT_OK(rm_set_preferences(p->rm, which, choices, count));
    return true;
}

#if RMI_HAS_XML
static bool save_change_and_restore_preferences(player *p)
{
    game *g = p->game;
    subject saved[2][FILES];
    memcpy(saved, g->choices, sizeof saved);
    EXPECT_OK(rm_save_preferences(p->rm, g->choices_path));
    set_preferences(p);
    EXPECT_OK(rm_restore_preferences(p->rm, g->choices_path));
    memcpy(g->choices, saved, sizeof saved);
    return true;
}

static bool apply_moviepack(player *p)
{
    rm_preference choices[FILES];
    size_t count = choose_all(p, RM_PREFER_MOVIEPACK, choices);
    char xml[2048];
    int length = snprintf(xml, sizeof xml, "<Resource name='look'><Moviepack>");
    for (const rm_preference *c = choices; c < choices + count; c++)
        length += snprintf(xml + length, sizeof xml - (size_t)length,
                           "<Prefer virtual='%s' type='%s'><File src='%s'/></Prefer>", c->name, c->type, c->target);
    length += snprintf(xml + length, sizeof xml - (size_t)length, "</Moviepack></Resource>");
    rm_mount mount = rm_mount_memory(p->rm, &(rm_memory_file){"look.xml", xml, (size_t)length}, 1, NULL);
    EXPECT_OK(rm_apply_moviepack(p->rm, "look.xml"));
    EXPECT_OK(rm_unmount(p->rm, mount));
    return true;
}
#endif

static bool cross_off(const rm_preference *choice, void *user)
{
    subject *expected = &((subject *)user)[choice->name[0] - 'a'];
    EXPECT(expected->form != NAMELESS && strcmp(choice->target, name_of(*expected)) == 0);
    expected->form = NAMELESS;
    return true;
}

static bool list_preferences(player *p)
{
    rm_preference_layer which = (rm_preference_layer)pick(p, 2);
    subject expected[FILES];
    memcpy(expected, p->game->choices[which], sizeof expected);
    EXPECT_OK(rm_list_preferences(p->rm, which, cross_off, expected));
    for (size_t file = 0; file < FILES; file++)
        EXPECT(expected[file].form == NAMELESS);
    return true;
}

const move file_moves[] = {
    MOVE(edit_file, 10, LOCKED),
    MOVE(change_mount, 3, LOCKED),
    MOVE(set_mount_priority, 2, LOCKED),
    MOVE(change_mounts_together, 1, LOCKED),
    MOVE(list_files, 1, LOCKED),
    MOVE(open_or_close_stream, 2, LOCKED),
    MOVE(read_stream, 3, 0),
    MOVE(set_virtual, 4, LOCKED),
    MOVE(set_preferences, 1, LOCKED),
    MOVE(list_preferences, 1, LOCKED),
#if RMI_HAS_XML
    MOVE(save_change_and_restore_preferences, 1, LOCKED),
    MOVE(apply_moviepack, 1, LOCKED),
#endif
    {0},
};
