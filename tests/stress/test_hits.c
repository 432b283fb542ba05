/* Hits that take no lock, racing with evictions that give their slots, and the names beside those, to other resources.
 */
#include "dice.h"
#include "support.h"

#include <stdatomic.h>

#define NAMES 48
#define THREADS 3
#define EVICTIONS (SANITIZED ? 4000 : 15000)

typedef struct race {
    rm_manager *rm;
    rm_type types[2];
    char names[NAMES][72];
    rm_id ids[NAMES];
    uint32_t numbers[NAMES]; /* the contents of the files */
    _Atomic uint64_t seeds;
    _Atomic bool over;
    _Atomic size_t wrong;
} race;

typedef struct loaded {
    uint32_t number;
    rm_type type;
    bool has_params;
} loaded;

static rm_result load_number(rm_load *load, void *user)
{
    (void)user;
    rm_bytes file = rm_load_bytes(load);
    loaded *data = file.data ? rm_load_alloc(load, sizeof *data) : NULL;
    if (!data)
        return RM_ERR_NO_MEMORY;
    *data = (loaded){.type = rm_load_type(load), .has_params = rm_load_param(load, "p") != NULL};
    memcpy(&data->number, file.data, sizeof data->number);
    rm_load_set_data(load, data, 0);
    return RM_OK;
}

/* Their lengths lie on both sides of what fits beside a slot, and the first two have one id. */
static void set_up(race *r)
{
    rm_memory_file files[NAMES];
    for (uint32_t i = 0; i < NAMES; i++) {
        (void)snprintf(r->names[i], sizeof r->names[i], "n%0*u", (int)i + 12, (unsigned)i);
        if (i < 2)
            (void)snprintf(r->names[i], sizeof r->names[i], "%s", i ? COLLIDING_NAME_2 : COLLIDING_NAME_1);
        r->numbers[i] = i;
        r->ids[i] = rm_intern(r->rm, r->names[i]);
        files[i] = (rm_memory_file){r->names[i], &r->numbers[i], sizeof r->numbers[i]};
    }
    assert_int_not_equal(rm_mount_memory(r->rm, files, NAMES, NULL).bits, 0);
    for (int i = 0; i < 2; i++) {
        r->types[i] = rm_register_type(r->rm, &(rm_type_desc){.name = i ? "odd" : "even"});
        assert_ok(rm_register_loader(r->rm, &(rm_loader_desc){.type = r->types[i], .load = load_number}));
    }
}

static bool acquires_the_right_one(race *r, uint64_t *seed)
{
    size_t number = roll(seed, NAMES), way = roll(seed, 3);
    rm_type type = r->types[roll(seed, 2)];
    const char *name = r->names[number];
    rm_handle handle;
    if (way == 0)
        handle = rm_acquire_ex(r->rm, &(rm_request){.type = type, .name = name, .params = "p=1"});
    else if (way == 1 && r->ids[number])
        handle = rm_acquire_id(r->rm, type, r->ids[number]);
    else
        handle = rm_acquire(r->rm, type, name);
    const loaded *data = rm_get(r->rm, handle);
    bool is_right = data && data->number == number && data->type == type && data->has_params == (way == 0) &&
                    rm_type_of(r->rm, handle) == type && (roll(seed, 8) || strcmp(rm_name(r->rm, handle), name) == 0);
    is_right &= rm_release(r->rm, handle) == RM_OK;
    /* Others may have it, or its slot, by now. */
    rm_type later = rm_type_of(r->rm, handle);
    (void)rm_revision(r->rm, handle);
    return is_right && (later == type || later == 0);
}

static void *keep_acquiring(void *argument)
{
    race *r = argument;
    for (uint64_t seed = ++r->seeds << 32; !r->over;)
        r->wrong += !acquires_the_right_one(r, &seed);
    return NULL;
}

static void a_hit_gets_what_it_asked_for_while_slots_are_reused(void **state)
{
    fixture *f = *state;
    race r = {.rm = f->rm};
    set_up(&r);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, keep_acquiring, &r), 0);
    uint64_t seed = 0;
    while (rm_get_stats(r.rm, RM_ANY_TYPE).loads < EVICTIONS && !r.wrong) {
        for (int i = 0; i < 20; i++)
            r.wrong += !acquires_the_right_one(&r, &seed);
        if (roll(&seed, 2))
            rm_update(r.rm, 100);
        rm_trim(r.rm, (1 + roll(&seed, NAMES)) * sizeof(loaded));
    }
    r.over = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(r.wrong, 0);
    rm_collect(r.rm);
    assert_int_equal(rm_get_stats(r.rm, RM_ANY_TYPE).resident, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(a_hit_gets_what_it_asked_for_while_slots_are_reused),
        WORKERS_CASE(a_hit_gets_what_it_asked_for_while_slots_are_reused, 1, fixture_setup, fixture_teardown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
