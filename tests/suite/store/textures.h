/* A type with levels of detail, and a "device" that knows what it really holds. Any name loads, with no file on disk.
 */
#ifndef TEXTURES_H
#define TEXTURES_H

#include "crowd.h"
#include "store/pool.h"

#define LEVELS 6
#define LEVEL_BYTES(level) ((size_t)1 << (20 - 2 * (level)))

typedef struct texture {
    uint32_t level, previous_level; /* the second is LEVELS if its load was given no previous data */
} texture;

typedef struct device {
    world *w;
    rm_manager *rm;
    rm_type type;
    rm_pool pool;
    _Atomic size_t bytes, peak_bytes, loads;
    _Atomic int fails_at; /* a level, or -1 */
    _Atomic int faults;
    /* Each runs once, in the next loader: before it chooses its level, and after it has seen the previous data. */
    void (*before_choice)(struct device *d, rm_load *load), (*after_choice)(struct device *d, rm_load *load);
    rm_handle meddled; /* for those two */
} device;

static inline void run_once(void (**hook)(device *, rm_load *), device *d, rm_load *load)
{
    void (*run)(device *, rm_load *) = *hook;
    if (!run)
        return;
    *hook = NULL;
    run(d, load);
}

static inline rm_result load_texture(rm_load *load, void *user)
{
    device *d = user;
    size_t bytes[LEVELS];
    for (int level = 0; level < LEVELS; level++)
        bytes[level] = LEVEL_BYTES(level);
    run_once(&d->before_choice, d, load);
    texture made = {.level = rm_load_choose_detail(load, d->pool, bytes, LEVELS)};
    const texture *previous = rm_load_previous(load, &made.previous_level);
    d->faults += previous && (previous->level != made.previous_level || previous->level == made.level);
    d->faults += rm_load_choose_detail(load, d->pool, bytes, LEVELS) != made.level;
    made.previous_level = previous ? made.previous_level : LEVELS;
    run_once(&d->after_choice, d, load);
    d->loads++;
    texture *t = (int)made.level == d->fails_at ? NULL : rm_load_alloc(load, sizeof *t);
    if (!t)
        return RM_ERR_IO;
    *t = made;
    rm_load_set_data(load, t, 0);
    return RM_OK;
}

static inline rm_result upload_texture(rm_load *load, void *user)
{
    device *d = user;
    const texture *t = rm_load_data(load);
    d->bytes += LEVEL_BYTES(t->level);
    if (d->bytes > d->peak_bytes)
        d->peak_bytes = d->bytes;
    return RM_OK;
}

static inline void dispose_texture(void *data, bool device_lost, void *user)
{
    (void)device_lost;
    ((device *)user)->bytes -= LEVEL_BYTES(((texture *)data)->level);
}

static inline void write_nothing(const char *word, int number, char commands[COMMANDS_SIZE])
{
    (void)word, (void)number;
    commands[0] = '\0';
}

/* It outlives the manager, which still disposes through it. */
static inline device *open_device(void **state, size_t budget)
{
    static device d;
    world *w = with_crowd(state, write_nothing);
    d = (device){.w = w, .rm = w->rm, .pool = rm_pool_create(w->rm, "vram", budget), .fails_at = -1};
    d.type = rm_register_type(
        w->rm, &(rm_type_desc){.name = "texture", .finalize = upload_texture, .dispose = dispose_texture, .user = &d});
    assert_ok(rm_register_loader(w->rm, &(rm_loader_desc){.type = d.type, .load = load_texture, .user = &d}));
    return &d;
}

static inline rm_handle take_texture(device *d, int number)
{
    rm_handle handle = rm_acquire(d->rm, d->type, numbered("texture", number, ""));
    assert_ok(rm_status(d->rm, handle));
    return handle;
}

static inline rm_handle hold_texture(device *d, int number)
{
    return fixture_hold(d->w->f, take_texture(d, number));
}

static inline bool is_moving(device *d)
{
    rmi_manager_lock(d->rm);
    const rmi_pool *pool = d->rm->store.pools[d->pool.bits - 1];
    bool moving = pool->moves || pool->bytes_by_state[RMI_CHARGE_PASSING] || pool->plan.running ||
                  pool->to_grow.first || !rmi_list_empty(&pool->to_shrink);
    rmi_manager_unlock(d->rm);
    return moving;
}

/* Updates until nothing has moved for a while. */
static inline void settle(device *d)
{
    test_wait wait = {0};
    for (int still = 0; still < 5; still = is_moving(d) ? 0 : still + 1) {
        run_updates(d->w, 1);
        if (d->w->f->workers)
            keep_waiting(&wait, "the levels to settle", __FILE__, __LINE__);
        else
            assert_in_range(wait.rounds++, 0, 5000);
    }
    assert_int_equal(d->faults, 0);
    assert_int_equal(rm_pool_get_stats(d->rm, d->pool).bytes, d->bytes);
}

static inline void assert_never_over(device *d, size_t budget)
{
    assert_in_range(d->peak_bytes, 1, budget);
    assert_in_range(rm_pool_get_stats(d->rm, d->pool).peak_bytes, d->peak_bytes, budget);
}

#endif
