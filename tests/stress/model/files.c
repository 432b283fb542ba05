/* The files of a game: random recipes, in three sources that can be edited, in memory, a folder and an archive. */
#include "model.h"

#include "archives.h"

static need roll_need(const game *g, uint64_t *dice, size_t file)
{
    static const uint8_t kinds[] = {RM_DEPEND_HARD,     RM_DEPEND_HARD,     RM_DEPEND_LINK, RM_DEPEND_INPUT,
                                    RM_DEPEND_OPTIONAL, RM_DEPEND_OPTIONAL, RM_DEPEND_SOFT, RM_DEPEND_SOFT};
    static const uint8_t forms[] = {PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, PLAIN, VARIANT, PIECE, VIRTUAL, VIRTUAL, MADE};
    need n = {{forms[roll(dice, COUNT_OF(forms))], (uint8_t)roll(dice, FILES)},
              kinds[roll(dice, g->features.rings ? 8 : 6)]};
    if ((is_alias(n.subject) && !g->features.aliases) || (n.subject.form == MADE && !g->features.flaws))
        n.subject.form = PLAIN;
    /* Even with cycles most lead downhill, or nearly everything would be on one. */
    bool may_climb = n.kind == RM_DEPEND_SOFT || (g->features.cycles && roll(dice, 3) == 0);
    if (n.subject.file <= file && !may_climb)
        n.subject.form = NAMELESS;
    return n;
}

recipe roll_recipe(game *g, uint64_t *dice, size_t file)
{
    recipe r;
    memset(&r, 0, sizeof r); /* its padding is written and compared too */
    bool finalized = is_finalized(kind_of((subject){PLAIN, (uint8_t)file}));
    r.serial = ++g->serials;
    r.file = (uint8_t)file;
    r.padding = (uint16_t)roll(dice, 800);
    r.extra_bytes = (uint16_t)(roll(dice, 4) ? 0 : roll(dice, 800));
    r.flaw = (uint8_t)(g->features.flaws && roll(dice, 8) == 0 ? 1 + roll(dice, 2 + finalized) : FLAWLESS);
    r.stalls = (uint8_t)(roll(dice, 4) ? 0 : 1 + roll(dice, 2));
    r.side_file = (uint8_t)roll(dice, FILES);
    r.reads_side_file = roll(dice, 5) == 0;
    r.keeps_bytes = roll(dice, 6) == 0;
    r.has_part = g->features.aliases && roll(dice, 6) > 0;
    r.lazy = finalized && roll(dice, 2);
    r.replaces = roll(dice, 2);
    for (size_t tries = roll(dice, NEEDS + 1); tries > 0; tries--) {
        need n = roll_need(g, dice, file);
        bool is_new = n.subject.form != NAMELESS;
        for (size_t i = 0; i < r.need_count; i++)
            is_new &= !same_subject(r.needs[i].subject, n.subject);
        if (is_new)
            r.needs[r.need_count++] = n;
    }
    return r;
}

/* ---- A source. Its poll reports edits, and ends the downloads that have been asked for. ---- */

typedef struct source {
    game *game;
    layer *layer;
    uint32_t order; /* the layer's, until that is mounted again */
} source;

typedef struct open_file {
    game *game;
    recipe contents;
} open_file;

static size_t file_called(const char *name)
{
    size_t file = 0;
    while (file < FILES && strcasecmp(name, file_name(file)) != 0)
        file++;
    return file;
}

static rm_result look_up(const source *s, const char *name, bool to_open, rm_file_info *info, recipe *contents)
{
    expect_no_lock(s->game);
    size_t file = file_called(name);
    if (file == FILES)
        return RM_ERR_NOT_FOUND;
    pthread_mutex_lock(&s->game->shelf);
    memcpy(contents, &s->layer->files[file], sizeof *contents);
    bool must_download = to_open && contents->serial && s->layer->remote[file];
    s->layer->wanted[file] |= must_download;
    pthread_mutex_unlock(&s->game->shelf);
    if (!contents->serial)
        return RM_ERR_NOT_FOUND;
    *info = (rm_file_info){.size = sizeof *contents, .stamp = contents->serial};
    return must_download ? RM_PENDING : RM_OK;
}

static rm_result find_file(const char *name, rm_file_info *info, void *user)
{
    recipe contents;
    return look_up(user, name, false, info, &contents);
}

static rm_result open_a_file(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    const source *s = user;
    open_file opened = {s->game};
    rm_result result = look_up(s, request->name, true, info, &opened.contents);
    if (result == RM_OK) {
        *file = memcpy(malloc(sizeof opened), &opened, sizeof opened);
        s->game->open_files++;
    }
    return result;
}

static rm_result read_file(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    EXPECT(offset + size <= sizeof(recipe));
    memcpy(buffer, (const char *)&((open_file *)file)->contents + offset, size);
    return RM_OK;
}

static void close_file(void *file, void *user)
{
    expect_no_lock(((source *)user)->game);
    ((source *)user)->game->open_files--;
    free(file);
}

static rm_result list_files(const char *folder, bool (*visit)(const char *name, uint64_t size, void *context),
                            void *context, void *user)
{
    (void)folder;
    rm_file_info info;
    for (size_t file = FILES; file-- > 0;) {
        if (find_file(file_name(file), &info, user) == RM_OK && !visit(file_name(file), info.size, context))
            break;
    }
    return RM_OK;
}

static uint32_t poll_source(const rm_source_poll *poll, void *user)
{
    const source *s = user;
    layer *l = s->layer;
    pthread_mutex_lock(&s->game->shelf);
    for (size_t file = 0; file < FILES && l->order == s->order; file++) {
        rm_change_kind how = l->files[file].serial % 4 == 1 ? RM_CHANGE_ANY : RM_CHANGE_FILE;
        if (l->changed[file])
            poll->report(&(rm_change){how, file_name(file)}, poll->context);
        if (l->wanted[file]) {
            poll->report(&(rm_change){RM_CHANGE_ARRIVED, file_name(file)}, poll->context);
            l->remote[file] = false;
            saw(SAW_DOWNLOAD);
        }
        l->changed[file] = l->wanted[file] = false;
    }
    pthread_mutex_unlock(&s->game->shelf);
    /* Where there is one thread, no clock may decide what happens, or a seed would not play the same again. */
    return is_still(s->game) ? 0 : 1000;
}

static void cancel_download(const char *name, void *user)
{
    const source *s = user;
    size_t file = file_called(name);
    pthread_mutex_lock(&s->game->shelf);
    if (file < FILES && s->layer->order == s->order)
        s->layer->wanted[file] = false;
    pthread_mutex_unlock(&s->game->shelf);
}

static void destroy_source(void *user)
{
    ((source *)user)->game->open_sources--;
    free(user);
}

static rm_mount mount_source(game *g, layer *l, const rm_mount_desc *desc)
{
    source *s = malloc(sizeof *s);
    *s = (source){g, l, l->order};
    g->open_sources++;
    rm_source_desc functions = {.label = "source",
                                .find = find_file,
                                .open = open_a_file,
                                .read = read_file,
                                .close = close_file,
                                .list = list_files,
                                .poll = poll_source,
                                .cancel = cancel_download,
                                .destroy = destroy_source,
                                .user = s};
    return rm_mount_source(g->rm, &functions, desc);
}

/* ---- The layers that don't change ---- */

static size_t files_of(const layer *l, rm_memory_file files[FILES])
{
    size_t count = 0;
    for (size_t file = 0; file < FILES; file++) {
        if (l->files[file].serial)
            files[count++] = (rm_memory_file){file_name(file), &l->files[file], sizeof(recipe)};
    }
    return count;
}

/* A zip or a pack, of any kind that the build has. Where it has none, the layer is mounted from memory. */
void write_archive_layer(game *g, uint64_t *dice)
{
#if RMI_HAS_ZIP
    size_t kinds = 1;
    while (archive_kinds[kinds].name)
        kinds++;
    rm_memory_file files[FILES];
    size_t count = files_of(&g->layers[ARCHIVE_LAYER], files);
    EXPECT_OK(write_archive(&archive_kinds[roll(dice, kinds)], g->archive_path, files, count));
#else
    (void)g, (void)dice;
#endif
}

rm_mount mount_layer(game *g, size_t index, int priority)
{
    layer *l = &g->layers[index];
    pthread_mutex_lock(&g->shelf);
    l->order = ++g->mountings;
    l->priority = priority;
    pthread_mutex_unlock(&g->shelf);
    rm_mount_desc desc = {.priority = priority};
    if (index < SOURCES)
        return mount_source(g, l, &desc);
    if (index == FOLDER_LAYER)
        return rm_mount_dir(g->rm, g->files_path, &desc);
    if (index == ARCHIVE_LAYER && RMI_HAS_ZIP) {
        desc.map = l->order % 2;
        return rm_mount_path(g->rm, g->archive_path, &desc);
    }
    rm_memory_file files[FILES];
    return rm_mount_memory(g->rm, files, files_of(l, files), &desc);
}

/* Not through scratch_write, which keeps every path for as long as the folder. */
void write_to_folder(game *g, const char *name, const recipe *r)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", g->files_path, name);
    FILE *file = fopen(path, "wb");
    EXPECT(file && fwrite(r, sizeof *r, 1, file) == 1 && fclose(file) == 0);
}

bool has_unreported_changes(game *g)
{
    bool found = false;
    pthread_mutex_lock(&g->shelf);
    for (size_t i = 0; i < SOURCES; i++)
        found |= g->layers[i].mount.bits && memchr(g->layers[i].changed, true, FILES);
    pthread_mutex_unlock(&g->shelf);
    return found;
}
