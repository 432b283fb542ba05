/* The course of a game: a manager with random settings, rounds of moves, and its end. */
#include "model.h"

#include <sched.h>

#define ROUNDS 14

/* ---- Moves ---- */

static void play_move(player *p)
{
    game *g = p->game;
    size_t number = g->deck[pick(p, g->deck_size)];
    const move *m = move_at(number);
    if (((m->rules & MAIN_ONLY) && p->number > 0) || ((m->rules & OUTERMOST) == OUTERMOST && p->nested))
        return;
    note(p, "%s%s", m->name, p->nested ? ", in a callback" : "");
    if (m->rules & LOCKED)
        pthread_mutex_lock(&g->changing);
    if (m->play(p))
        count_move(number);
    if (m->rules & LOCKED)
        pthread_mutex_unlock(&g->changing);
}

void play_nested_move(player *p)
{
    saw(SAW_NESTED_MOVE);
    p->nested = true;
    play_move(p);
    p->nested = false;
}

static void *play_turn(void *user)
{
    player *p = user;
    for (size_t moves = 1 + pick(p, is_solo(p->game) ? 50 : 150); moves > 0; moves--) {
        play_move(p);
        if (!is_solo(p->game) && one_in(p, 8))
            sched_yield();
    }
    p->game->players_busy--;
    return NULL;
}

/* Starts the round once it has taken the queue. */
static void *render(void *user)
{
    game *g = user;
    uint64_t dice = g->seed + g->audits;
    is_render_thread = true;
    g->rendering = true;
    EXPECT_OK(rm_queue_pump(g->rm, g->queue, 0));
    g->players_busy = (int)g->player_count;
    for (test_wait wait = {0}; g->players_busy > 0; keep_waiting(&wait, "the players", __FILE__, __LINE__)) {
        EXPECT_OK(rm_queue_pump(g->rm, g->queue, 200));
        if (roll(&dice, 100) == 0)
            lose_device_of(g, TEXTURE);
    }
    return NULL;
}

static void play_round(game *g)
{
    pthread_t threads[PLAYERS], renderer;
    watch_game(g);
    if (g->has_renderer)
        EXPECT(pthread_create(&renderer, NULL, render, g) == 0);
    else
        g->players_busy = (int)g->player_count;
    WAIT_UNTIL(g->players_busy > 0);
    for (size_t i = 1; i < g->player_count; i++)
        EXPECT(pthread_create(&threads[i], NULL, play_turn, &g->players[i]) == 0);
    play_turn(&g->players[0]);
    /* The others may be waiting for a step that only this thread can run. */
    for (test_wait wait = {0}; g->players_busy > 0; keep_waiting(&wait, "the players", __FILE__, __LINE__)) {
        if (!g->has_renderer)
            EXPECT_OK(rm_queue_pump(g->rm, g->queue, 200));
        EXPECT_OK(rm_update(g->rm, 200));
        answer_wakes(g);
    }
    for (size_t i = 1; i < g->player_count; i++)
        pthread_join(threads[i], NULL);
    if (g->has_renderer) {
        pthread_join(renderer, NULL);
        g->rendering = false;
        EXPECT_OK(rm_queue_pump(g->rm, g->queue, 0));
    }
}

/* ---- Eras ---- */

static void choose_features(game *g, player *p)
{
    bool *all[] = {&g->features.flaws,      &g->features.cycles,    &g->features.rings,    &g->features.aliases,
                   &g->features.odd_copies, &g->features.downloads, &g->features.stand_ins};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        *all[i] = one_in(p, 2);
    g->features.odd_copies &= g->features.aliases;
    g->features.scarce = one_in(p, 6);
    g->has_renderer = !is_solo(g) && one_in(p, 2);
}

static void shuffle_deck(game *g, player *p)
{
    size_t leaves_out = pick(p, 4); /* in eighths */
    g->deck_size = 0;
    const move *m;
    for (size_t number = 0; (m = move_at(number)) != NULL; number++) {
        if (pick(p, 8) < leaves_out && !(m->rules & ESSENTIAL))
            continue;
        EXPECT(g->deck_size + m->weight <= COUNT_OF(g->deck));
        for (size_t i = 0; i < m->weight; i++)
            g->deck[g->deck_size++] = (uint8_t)number;
    }
}

void play_era(game *g, size_t rounds)
{
    player *p = &g->players[0];
    g->eras++;
    choose_features(g, p);
    shuffle_deck(g, p);
    for (size_t file = 0; file < FILES; file++)
        g->choices[RM_PREFER_PLAYER][file] = g->choices[RM_PREFER_MOVIEPACK][file] = (subject){NAMELESS};
    EXPECT_OK(rm_set_preferences(g->rm, RM_PREFER_ALL, NULL, 0));
    EXPECT_OK(rm_set_placeholders(g->rm, g->types[TEXTURE], NULL, NULL));
    g->has_placeholders[TEXTURE] = false;
    deal_files(p);
    for (size_t round = 1; round < rounds; round++) {
        play_round(g);
        audit(g);
    }
    play_round(g);
}

static void give_everything_back(player *p)
{
    while (p->held_count)
        release_held(p, pick(p, p->held_count));
    for (size_t i = 0; i < BANKS; i++)
        destroy_bank_at(p, i);
    for (size_t i = 0; i < PINS; i++)
        rm_unpin(p->pins[i].pin);
    for (size_t i = 0; i < STREAMS; i++)
        rm_stream_close(p->streams[i].stream);
    memset(p->pins, 0, sizeof p->pins);
    memset(p->streams, 0, sizeof p->streams);
    p->saved.handle.bits = 0;
}

void clear_game(game *g)
{
    note(&g->players[0], "give everything back");
    for (size_t i = 0; i < g->player_count; i++)
        give_everything_back(&g->players[i]);
    audit(g);
    g->hook_bypassed = true;
    rm_collect(g->rm);
    unmount_all(&g->players[0]);
    EXPECT_OK(rm_trace_discard(g->rm));
    g->has_trace = false;
    audit(g);
    EXPECT(g->census.count == 0 && rmi_list_empty(&g->things) && g->open_files == 0 && g->open_sources == 0);
    for (size_t file = 0; file < FILES; file++)
        g->wished[file] = false;
}

/* ---- Beginning and ending ---- */

static uint64_t read_clock(void *user)
{
    expect_no_lock(user);
    return ((game *)user)->now_us;
}

static void wake(void *user)
{
    expect_no_lock(user);
    ((game *)user)->wakes++;
}

static void write_log(rm_log_level level, const char *message, void *user)
{
    (void)level;
    expect_no_lock(user);
    remark("log: %s", message);
}

static rm_config choose_config(game *g, player *p, uint32_t workers)
{
    rm_config config = {.workers = workers,
                        .allocator = counting_allocator_init(&g->memory),
                        .log = write_log,
                        .on_event = on_event,
                        .now_us = read_clock,
                        .user = g};
    config.retire_updates = 1 + (uint32_t)pick(p, 3);
    config.wake = !workers && one_in(p, 3) ? wake : NULL;
    config.limits.open_files = one_in(p, 2) ? 32 : 1 + (uint32_t)pick(p, 2);
    config.limits.bytes_in_flight = one_in(p, 4) ? sizeof(recipe) : 0;
    config.limits.bytes_awaiting_finalize = one_in(p, 3) ? 1 : 0;
    config.log_blocking_loads = one_in(p, 2);
    return config;
}

game *begin_game(uint64_t seed, uint32_t workers, size_t players)
{
    game *g = calloc(1, sizeof *g);
    EXPECT(g && players >= 1 && players <= PLAYERS);
    g->seed = seed;
    g->player_count = players;
    g->folder = scratch_create();
    g->files_path = scratch_make_folder(g->folder, "files");
    g->json_path = scratch_path(g->folder, "report.json");
    g->archive_path = scratch_path(g->folder, "archive");
    g->choices_path = scratch_path(g->folder, "choices.xml");
    pthread_mutex_init(&g->changing, NULL);
    pthread_mutex_init(&g->shelf, NULL);
    pthread_mutex_init(&g->ledger, NULL);
    rmi_list_init(&g->things);
    for (size_t i = 0; i < players; i++) {
        g->players[i] = (player){.game = g, .number = i, .dice = rmi_mix(seed * PLAYERS + i)};
        g->players[i].path = scratch_path(g->folder, bank_name(&g->players[i], 0));
    }
    is_main_thread = true;
    g->config = choose_config(g, &g->players[0], workers);
    watch_game(g);
    g->rm = rm_create(&g->config);
    EXPECT_REFUSAL(g->rm, RM_OK);
    if (seed % 4 != 0)
        treat_as_large(g);
    for (size_t i = 0; i < players; i++)
        g->players[i].rm = g->rm;
    register_kinds(g);
    return g;
}

static size_t resources_not_released(const game *g)
{
    rm_handle all[PLAYERS * HELD];
    size_t count = 0;
    for (const player *p = g->players; p < g->players + g->player_count; p++) {
        for (const item *it = p->held; it < p->held + p->held_count; it++) {
            size_t at = 0;
            for (all[count] = it->handle; !rm_handle_equal(all[at], it->handle);)
                at++;
            count += at == count;
        }
    }
    return count;
}

void end_game(game *g)
{
    watch_game(g);
    note(&g->players[0], "destroy");
    if (rm_get_stats(g->rm, RM_ANY_TYPE).pending)
        saw(SAW_DESTROY_WHILE_LOADING);
    EXPECT(rm_destroy(g->rm) == resources_not_released(g));
    allocation_counts memory = counting_allocator_counts(&g->memory);
    EXPECT(rmi_list_empty(&g->things) && memory.live_blocks == 0 && memory.wrong_frees == 0);
    EXPECT(g->open_files == 0 && g->open_sources == 0 && g->open_zones == 0 && g->arena_bytes == 0 && !g->attached);
    watch_game(NULL);
    pthread_mutex_destroy(&g->changing);
    pthread_mutex_destroy(&g->shelf);
    pthread_mutex_destroy(&g->ledger);
    scratch_destroy(g->folder);
    free(g);
}

void play_game(uint64_t seed, uint32_t workers, size_t players)
{
    game *g = begin_game(seed, workers, players);
    play_era(g, 1 + pick(&g->players[0], 2 * ROUNDS));
    if (one_in(&g->players[0], 2))
        clear_game(g);
    end_game(g);
}
