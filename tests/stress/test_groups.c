/* Many threads fill, follow, record, save and destroy the same few groups while the main thread updates. */
#include "banks.h"
#include "dice.h"

#include <stdatomic.h>

#define PLAYERS 4
#define STEPS 1500
#define NOTES 12

typedef struct player {
    const test_bank *a;
    const char *path;
    uint64_t seed;
    pthread_t thread;
    char complaint[256];
    atomic_bool done;
} player;

static rm_group pick_group(player *p)
{
    const char name[] = {(char)('x' + roll(&p->seed, 3)), '\0'};
    rm_group group = rm_group_find(p->a->rm, p->a->bank, name);
    return group.bits ? group : rm_group_create(p->a->rm, p->a->bank, name);
}

static rm_result act(player *p, rm_group group, const char *note, rm_handle held)
{
    rm_manager *rm = p->a->rm;
    rm_request copy = {.type = p->a->weapon, .name = "sword.wpn", .unique = true};
    rm_progress progress = rm_group_progress(rm, group);
    if (progress.failed || (progress.total && (progress.fraction == 1) != (progress.ready == progress.total)))
        return rm_fail(RM_ERR_CORRUPT, "%zu of %zu gave %f", progress.ready, progress.total, (double)progress.fraction);
    switch (roll(&p->seed, 10)) {
    case 0:
        return rm_group_load(rm, group, p->a->note, note).bits ? RM_OK : rm_last_result();
    case 1:
        return rm_group_load_ex(rm, group, &copy).bits ? RM_OK : rm_last_result();
    case 2:
        return rm_group_add(rm, group, held);
    case 3:
        return rm_group_remove(rm, group, held);
    case 4:
        return rm_group_move(rm, group, pick_group(p), held);
    case 5:
        return rm_group_wait(rm, group, RM_FOREVER);
    case 6:
        return rm_group_set_recording(rm, group, roll(&p->seed, 2));
    case 7:
        return rm_group_set_priority(rm, group, (int)roll(&p->seed, 5) - 2);
    case 8:
        return roll(&p->seed, 20) ? RM_OK : rm_bank_save(rm, p->a->bank, p->path);
    default:
        return rm_group_destroy(rm, group);
    }
}

static void *play(void *user)
{
    player *p = user;
    for (int step = 0; step < STEPS && !*p->complaint; step++) {
        const char note[] = {(char)('a' + roll(&p->seed, NOTES)), '\0'};
        rm_handle held = rm_acquire_async(p->a->rm, p->a->note, note);
        rm_result result = act(p, pick_group(p), note, held);
        /* Another thread may have destroyed the group, or taken the member. */
        if (result != RM_OK && result != RM_ERR_STALE && result != RM_ERR_NOT_FOUND)
            (void)snprintf(p->complaint, sizeof p->complaint, "%.200s", rm_last_message());
        rm_release(p->a->rm, held);
    }
    atomic_store(&p->done, true);
    return NULL;
}

static void groups_stay_whole_under_many_threads(void **state)
{
    fixture *f = *state;
    test_bank a = open_test_bank(f->rm);
    scratch_write_text(f->folder, "sword.wpn", "10");
    for (int i = 0; i < NOTES; i++) {
        char commands[16];
        snprintf(commands, sizeof commands, "hard %c", 'a' + i / 2);
        scratch_write_text(f->folder, (char[]){(char)('a' + i), 0}, i ? commands : "");
    }
    const char *path = scratch_path(f->folder, "saved");
    assert_ok(rm_bank_save(a.rm, a.bank, path));

    player players[PLAYERS];
    for (size_t i = 0; i < PLAYERS; i++) {
        players[i] = (player){.a = &a, .path = path, .seed = i * 1000};
        assert_int_equal(pthread_create(&players[i].thread, NULL, play, &players[i]), 0);
    }
    for (size_t i = 0; i < PLAYERS; i++) {
        UPDATE_UNTIL(a.rm, (rm_collect(a.rm), atomic_load(&players[i].done)));
        pthread_join(players[i].thread, NULL);
    }
    for (size_t i = 0; i < PLAYERS; i++)
        assert_string_equal(players[i].complaint, "");

    assert_ok(rm_bank_destroy(a.rm, a.bank));
    assert_ok(rm_bank_destroy(a.rm, rm_bank_load(a.rm, path)));
    UPDATE_UNTIL(a.rm, (rm_collect(a.rm),
                        rm_get_stats(a.rm, RM_ANY_TYPE).resident + rm_get_stats(a.rm, RM_ANY_TYPE).pending == 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_EACH_MANAGER(groups_stay_whole_under_many_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
