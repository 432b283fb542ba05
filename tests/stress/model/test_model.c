/* Seeded games of random moves, checked against a model; model.h explains them.
 *
 *     test_stress_model                             the short form
 *     test_stress_model game SEED WORKERS PLAYERS   one game again, printing every step
 *     test_stress_model eras SEED WORKERS PLAYERS   the same for a soak's long-lived manager, until it fails
 *     test_stress_model games FIRST LAST WORKERS PLAYERS
 *     test_stress_model soak SECONDS SEED
 *
 * A seed gives the same steps each time only with 0 workers and 1 player. */
#include "model.h"

static void play_games(uint64_t first, uint64_t last, uint32_t workers, size_t players)
{
    for (uint64_t seed = first; seed <= last; seed++)
        play_game(seed, workers, players);
}

/* With one thread the games are always the same, so what they exercise is certain. */
static void games_with_one_thread_make_every_move_and_go_as_the_model_says(void **state)
{
    (void)state;
    play_games(1, SANITIZED ? 60 : 200, 0, 1);
    assert_int_equal(report_unexercised(), 0);
}

static void games_with_workers_go_as_the_model_says(void **state)
{
    play_games(1001, SANITIZED ? 1008 : 1030, workers_of(state), 1);
}

static void games_of_several_players_go_as_the_model_says(void **state)
{
    play_games(2001, SANITIZED ? 2002 : 2006, workers_of(state), 3);
}

static int run_command(const char *command, const uint64_t *numbers, int count)
{
    if (strcmp(command, "soak") == 0 && count == 2)
        return soak(numbers[1], (unsigned)numbers[0]);
    if (strcmp(command, "games") == 0 && count == 4) {
        play_games(numbers[0], numbers[1], (uint32_t)numbers[2], (size_t)numbers[3]);
    } else if (strcmp(command, "game") == 0 && count == 3) {
        set_verbose();
        play_game(numbers[0], (uint32_t)numbers[1], (size_t)numbers[2]);
    } else if (strcmp(command, "eras") == 0 && count == 3) {
        set_verbose();
        for (game *g = begin_game(numbers[0], (uint32_t)numbers[1], (size_t)numbers[2]);;)
            play_soak_era(g);
    } else {
        fprintf(stderr, "The commands are at the top of %s.\n", __FILE__);
        return 2;
    }
    printf("%llu moves went as the model says.\n", (unsigned long long)moves_made());
    return 0;
}

int main(int argc, char **argv)
{
    uint64_t numbers[4];
    for (int i = 2; i < argc && i < 6; i++)
        numbers[i - 2] = strtoull(argv[i], NULL, 10);
    if (argc > 1)
        return run_command(argv[1], numbers, argc - 2);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(games_with_one_thread_make_every_move_and_go_as_the_model_says),
        WORKERS_CASE(games_with_workers_go_as_the_model_says, 1, NULL, NULL),
        WORKERS_CASE(games_with_workers_go_as_the_model_says, 4, NULL, NULL),
        WITH_EACH_WORKER_COUNT(games_of_several_players_go_as_the_model_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
