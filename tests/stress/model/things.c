/* The types of a game. Their callbacks follow recipes, keep the ledger, and check what the manager promises them. */
#include "model.h"

#define ARENA_BYTES 7000

const thing placeholders[2];
_Thread_local bool is_main_thread, is_render_thread;

bool has_hooks_to_save(kind k)
{
    return k == NODE || k == GPU || k == SCRIPT;
}

bool can_clone(kind k)
{
    return k == GPU || k == SCRIPT;
}

bool is_finalized(kind k)
{
    return k == GPU || k == TEXTURE;
}

static bool may_finalize_here(const thing *t)
{
    return t->kind == TEXTURE && t->game->rendering ? is_render_thread : is_main_thread;
}

/* ---- The ledger ---- */

static thing *enter(game *g, thing *t, const recipe *r, size_t bytes)
{
    *t = (thing){.game = g, .kind = kind_of((subject){PLAIN, r->file}), .recipe = *r, .bytes = bytes};
    pthread_mutex_lock(&g->ledger);
    t->id = ++g->things_made;
    rmi_list_append(&g->things, &t->link);
    pthread_mutex_unlock(&g->ledger);
    return t;
}

static void unload_thing(void *data, void *user)
{
    game *g = user;
    thing *t = data;
    EXPECT(t->game == g); /* and so it was not unloaded before */
    expect_no_lock(g);
    remark("unload thing %d", (int)t->id);
    EXPECT(t->finalized == t->disposed && !t->uploading);
    for (size_t i = 0; i < NEEDS; i++)
        EXPECT(!t->used[i] || t->used[i]->game == g); /* dependants go first */
    pthread_mutex_lock(&g->ledger);
    rmi_list_remove(&t->link);
    pthread_mutex_unlock(&g->ledger);
    t->game = NULL;
}

static void unload_script(void *data, void *user)
{
    EXPECT(is_main_thread);
    unload_thing(data, user);
}

/* NULL without memory. */
static thing *make_thing(rm_load *load, game *g, const recipe *r)
{
    size_t size = sizeof(thing) + r->padding;
    thing *t = rm_load_alloc(load, size);
    if (!t)
        return NULL;
    enter(g, t, r, size + r->extra_bytes);
    rm_load_set_data(load, t, r->extra_bytes);
    remark("make thing %d for %s from serial %u", (int)t->id, rm_load_name(load), (unsigned)r->serial);
    return t;
}

static thing *copy_thing(rm_load *load, game *g, const thing *original)
{
    EXPECT(original->game == g);
    thing *t = make_thing(load, g, &original->recipe);
    if (!t)
        return NULL;
    rm_load_set_unload(load, unload_thing, g);
    memcpy(t->handles, original->handles, sizeof t->handles);
    memcpy((void *)t->used, original->used, sizeof t->used);
    memcpy(t->input_serials, original->input_serials, sizeof t->input_serials);
    t->side_serial = original->side_serial;
    t->variant = original->variant;
    t->mark = original->mark;
    return t;
}

thing *make_thing_to_adopt(game *g, size_t file)
{
    return enter(g, malloc(sizeof(thing)), &(recipe){++g->serials, .file = (uint8_t)file}, sizeof(thing));
}

void free_adopted_thing(void *data, void *user)
{
    unload_thing(data, user);
    free(data);
}

/* ---- Loading ---- */

static rm_result offer_part(rm_load *load, thing *t)
{
    if (t->recipe.has_part)
        EXPECT_OK(rm_load_add_part(load, "piece", t->game->types[PART], t));
    return RM_OK;
}

static void declare_needs(rm_load *load, thing *t)
{
    for (size_t i = 0; i < t->recipe.need_count; i++) {
        const need *n = &t->recipe.needs[i];
        char name[NAME_SIZE];
        rm_request request = request_for(t->game, n->subject, 0, name);
        bool simple = n->kind == RM_DEPEND_HARD && n->subject.form == PLAIN;
        rm_handle handle = simple ? rm_load_depend(load, request.type, name)
                                  : rm_load_depend_ex(load, &request, (rm_depend_kind)n->kind);
        EXPECT(handle.bits && (!t->handles[i].bits || rm_handle_equal(handle, t->handles[i])));
        t->handles[i] = handle;
    }
}

static void use_needs(rm_load *load, thing *t)
{
    for (size_t i = 0; i < t->recipe.need_count; i++) {
        rm_depend_kind how = t->recipe.needs[i].kind;
        if (how == RM_DEPEND_SOFT || (how == RM_DEPEND_LINK && t->recipe.serial % 2))
            continue;
        const thing *used = rm_load_get(load, t->handles[i]);
        /* A link that has not been looked at may lose its data with its device. */
        EXPECT(used ? used->game == t->game : how == RM_DEPEND_OPTIONAL || how == RM_DEPEND_LINK);
        if (how == RM_DEPEND_INPUT)
            t->input_serials[i] = used->recipe.serial;
        else if (how != RM_DEPEND_LINK)
            t->used[i] = used;
    }
}

static rm_result read_side_file(rm_load *load, thing *t)
{
    rm_bytes bytes;
    rm_result result = t->recipe.reads_side_file ? rm_load_read(load, file_name(t->recipe.side_file), &bytes) : RM_OK;
    if (t->recipe.reads_side_file && result == RM_OK)
        t->side_serial = ((const recipe *)bytes.data)->serial;
    return result;
}

static void check_load(rm_load *load, game *g, rm_bytes bytes)
{
    EXPECT(bytes.size == sizeof(recipe) && (uintptr_t)bytes.data % 16 == 0);
    const char *name = file_name(((const recipe *)bytes.data)->file), *path = rm_load_path(load);
    EXPECT(rm_load_manager(load) == g->rm && strcasecmp(rm_load_name(load), name) == 0 && !rm_load_cooked(load));
    EXPECT(!path || strstr(path, name));
    EXPECT((strstr(rm_load_params(load), "variant") != NULL) == (rm_load_param(load, "variant") != NULL));
    EXPECT_REFUSAL(rm_acquire(g->rm, rm_load_type(load), name).bits, RM_ERR_WRONG_THREAD);
    size_t got;
    void *copy = rm_load_scratch(load, bytes.size);
    EXPECT_OK(rm_stream_seek(rm_load_stream(load), 0));
    EXPECT_OK(rm_stream_read(rm_load_stream(load), copy, bytes.size, &got));
    EXPECT(got == bytes.size && memcmp(copy, bytes.data, got) == 0);
    if (rm_load_param(load, "racer") && is_still(g) && !g->first_racer)
        g->first_racer = rm_load_param(load, "racer")[0];
}

/* The first call reads the side file and declares the dependencies, and the next one uses them. */
static rm_result load_thing(rm_load *load, game *g, bool variant)
{
    rm_bytes bytes = rm_load_bytes(load);
    check_load(load, g, bytes);
    const recipe *r = bytes.data;
    if (r->flaw == FAILS_AT_ONCE)
        return rm_load_fail(load, RM_ERR_CORRUPT, "its recipe says so");
    thing *t = rm_load_data(load) ? rm_load_data(load) : make_thing(load, g, r);
    if (!t)
        return RM_ERR_NO_MEMORY;
    EXPECT(t->recipe.serial == r->serial); /* a load sees one file in all its calls */
    t->variant = variant;
    charge_thing(load, t);
    rm_result result = read_side_file(load, t);
    if (result != RM_OK)
        return result;
    bool must_wait = r->need_count && !t->handles[0].bits && !r->lazy;
    declare_needs(load, t);
    if (must_wait)
        return RM_PENDING;
    if (!r->lazy)
        use_needs(load, t);
    if (r->keeps_bytes)
        t->bytes += rm_load_keep_bytes(load).size;
    if (r->serial % 3 == 0 && rm_load_cancelled(load))
        return RM_ERR_CANCELLED;
    if (r->flaw == FAILS_AT_LAST)
        return RM_ERR_CORRUPT;
    return is_finalized(t->kind) ? RM_OK : offer_part(load, t);
}

static rm_result load_by_extension(rm_load *load, void *user)
{
    EXPECT(is_main_thread || rm_load_type(load) != ((game *)user)->types[SCRIPT]);
    return load_thing(load, user, rm_load_param(load, "variant") != NULL);
}

static rm_result load_by_mimetype(rm_load *load, void *user)
{
    return load_thing(load, user, true);
}

static void cancel_upload(void *state, bool device_lost, void *user)
{
    (void)device_lost;
    thing *t = state;
    EXPECT(t->game == user && may_finalize_here(t) && t->uploading && !t->finalized);
    expect_no_lock(user);
    t->uploading = false;
    saw(SAW_CANCELLED_UPLOAD);
}

static rm_result finalize_thing(rm_load *load, void *user)
{
    thing *loaded = rm_load_data(load), *t = loaded;
    EXPECT(t->game == user && may_finalize_here(t) && !t->finalized);
    EXPECT(rm_load_state(load) == (t->stalls ? t : NULL) && t->uploading == (t->stalls > 0));
    rm_load_set_state(load, t, cancel_upload, user);
    t->uploading = true;
    if (t->stalls++ < t->recipe.stalls)
        return RM_PENDING;
    if (t->recipe.flaw == FAILS_TO_FINALIZE)
        return RM_ERR_IO;
    if (t->recipe.lazy)
        use_needs(load, t);
    if (t->recipe.replaces && (t = copy_thing(load, user, t)) == NULL)
        return RM_ERR_NO_MEMORY;
    t->charge = loaded->charge;
    t->level = loaded->level;
    loaded->uploading = false;
    t->finalized = true;
    return offer_part(load, t);
}

static void dispose_thing(void *data, bool device_lost, void *user)
{
    thing *t = data;
    EXPECT(t->game == user && may_finalize_here(t) && t->finalized && !t->disposed);
    expect_no_lock(user);
    t->lost = device_lost;
    t->disposed = true;
}

/* ---- Copying and saving ---- */

static rm_result clone_thing(rm_load *load, const void *original, void *user)
{
    game *g = user;
    thing *t = copy_thing(load, g, original);
    if (!t)
        return RM_ERR_NO_MEMORY;
    t->finalized = rm_load_type(load) == g->types[GPU];
    EXPECT(!((const thing *)original)->disposed && (is_main_thread || !t->finalized));
    /* What depends on itself keeps the original alive. */
    for (size_t i = 0; i < t->recipe.need_count; i++) {
        if (same_subject(t->recipe.needs[i].subject, (subject){t->variant ? VARIANT : PLAIN, t->recipe.file}))
            t->used[i] = original;
    }
    saw(SAW_CLONE);
    return offer_part(load, t);
}

static rm_result save_thing(rm_writer *writer, const void *data, void *user)
{
    const thing *t = data;
    EXPECT(t->game == user);
    rm_write_u32(writer, t->recipe.serial);
    rm_write_u8(writer, t->recipe.file);
    rm_write_u32(writer, t->mark);
    return RM_OK;
}

static rm_result restore_thing(rm_load *load, rm_reader *reader, void *user)
{
    recipe r = {.serial = rm_read_u32(reader)};
    r.file = rm_read_u8(reader);
    thing *t = make_thing(load, user, &r);
    if (!t)
        return RM_ERR_NO_MEMORY;
    t->mark = rm_read_u32(reader);
    rm_load_set_unload(load, unload_thing, user);
    EXPECT(rm_reader_left(reader) == 0);
    saw(SAW_RESTORE);
    return RM_OK;
}

/* ---- Registering ---- */

static void *take_from_arena(size_t size, size_t align, void *user)
{
    game *g = user;
    EXPECT(align <= 16);
    if (atomic_fetch_add(&g->arena_bytes, size) + size <= ARENA_BYTES || !g->features.scarce)
        return malloc(size);
    g->arena_bytes -= size;
    return NULL;
}

static void give_to_arena(void *block, size_t size, void *user)
{
    ((game *)user)->arena_bytes -= size;
    free(block);
}

static bool is_a_recipe(rm_bytes head, void *user)
{
    (void)user;
    return head.size == sizeof(recipe);
}

static void register_loaders(game *g, kind k)
{
    rm_loader_desc loader = {.type = g->types[k],
                             .extensions = kind_names[k],
                             .probe = k == SCRIPT || k == TEXTURE ? is_a_recipe : NULL,
                             .load = load_by_extension,
                             .unload = k == SCRIPT ? unload_script : unload_thing,
                             .main_thread = k == SCRIPT,
                             .user = g};
    EXPECT_OK(rm_register_loader(g->rm, &loader));
    loader.probe = NULL;
    loader.stream = k == GPU;
    loader.extensions = "variant";
    loader.mimetype = "model/variant";
    loader.load = load_by_mimetype;
    EXPECT_OK(rm_register_loader(g->rm, &loader));
}

void register_kinds(game *g)
{
    g->queue = rm_queue_create(g->rm);
    g->pools[0] = rm_pool_create(g->rm, "memory", 0);
    g->pools[1] = rm_pool_create(g->rm, "device", 0);
    EXPECT_OK(rm_queue_pump(g->rm, g->queue, 0));
    for (kind k = NODE; k < KINDS; k++) {
        rm_type_desc desc = {.name = kind_names[k],
                             .base = k == SCRIPT ? g->types[NODE] : 0,
                             .finalize = is_finalized(k) ? finalize_thing : NULL,
                             .dispose = is_finalized(k) ? dispose_thing : NULL,
                             .clone = can_clone(k) ? clone_thing : NULL,
                             .save = has_hooks_to_save(k) ? save_thing : NULL,
                             .restore = has_hooks_to_save(k) ? restore_thing : NULL,
                             .allocator = k == NODE || k == GPU ? (rm_allocator){take_from_arena, give_to_arena, g}
                                                                : (rm_allocator){0},
                             .queue = k == TEXTURE ? g->queue : (rm_queue){0},
                             .user = g};
        g->types[k] = rm_register_type(g->rm, &desc);
        EXPECT(g->types[k] == (rm_type)k + 1);
        if (k != PART)
            register_loaders(g, k);
    }
}
