/* The soak: era after era of four players on one manager, whose memory must stay level, with short games between. */
#include "model.h"

#include <inttypes.h>
#include <time.h>

#if SANITIZED
/* NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): GCC has no header for it */
__attribute__((weak)) size_t __sanitizer_get_current_allocated_bytes(void);
#endif

enum { QUARTERS = 4, ERA_ROUNDS = 30 };

/* Tables and arrays keep their largest size, and a page of slots is added as others use up their magics. */
enum { SPARE_BLOCKS = 24, SPARE_BYTES = 128 << 10, SPARE_PROCESS_KIB = 2 << 10 };

/* The most that was seen in a stretch of time, each time that the manager was empty. */
typedef struct level {
    size_t blocks, bytes;
    long process_kib;
} level;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A sanitizer's own records grow with each new thread and stack, so under one this is the heap that is in use. */
static long process_kib(void)
{
#if SANITIZED
    if (__sanitizer_get_current_allocated_bytes) /* UBSan alone has none */
        return (long)(__sanitizer_get_current_allocated_bytes() / 1024);
#endif
    long kib = peak_resident_kib();
    EXPECT(kib > 0);
    return kib;
}

static void measure(game *g, level *most)
{
    allocation_counts counts = counting_allocator_counts(&g->memory);
    long kib = process_kib();
    most->blocks = counts.live_blocks > most->blocks ? counts.live_blocks : most->blocks;
    most->bytes = counts.live_bytes > most->bytes ? counts.live_bytes : most->bytes;
    most->process_kib = kib > most->process_kib ? kib : most->process_kib;
}

void play_soak_era(game *g)
{
    play_era(g, ERA_ROUNDS);
    clear_game(g);
}

static void play_short_games(uint64_t *seed)
{
    static const uint32_t workers[] = {0, 0, 0, 1, 4};
    for (size_t i = 0; i < COUNT_OF(workers); i++)
        play_game(++*seed, workers[i], 1);
    ++*seed;
    play_game(*seed, workers[*seed % COUNT_OF(workers)], 2 + *seed % 3);
}

int soak(uint64_t seed, unsigned seconds)
{
    printf("Soaking for %u s from seed %" PRIu64 ". The most that the empty manager had, and the process:\n", seconds,
           seed);
    game *g = begin_game(seed, 2, PLAYERS);
    uint64_t first_seed = seed;
    level levels[QUARTERS] = {{0}};
    double start = seconds_now();
    for (int quarter = 0; quarter < QUARTERS; quarter++) {
        do {
            play_soak_era(g);
            measure(g, &levels[quarter]);
            play_short_games(&seed);
        } while (seconds_now() - start < (double)seconds * (quarter + 1) / QUARTERS);
        printf("%5.0f s %10" PRIu64 " moves %6zu blocks %9zu bytes %8ld KiB\n", seconds_now() - start, moves_made(),
               levels[quarter].blocks, levels[quarter].bytes, levels[quarter].process_kib);
        fflush(stdout);
    }
    rm_stats stats = rm_get_stats(g->rm, RM_ANY_TYPE);
    printf("%" PRIu64 " moves in %" PRIu64 " short games and on one manager, which had %" PRIu64 " audits, %" PRIu64
           " loads, %" PRIu64 " reloads and %" PRIu64 " evictions.\n",
           moves_made(), seed - first_seed, g->audits, stats.loads, stats.reloads, stats.evictions);
    end_game(g);

    /* The first quarter warms up. */
    const level *early = &levels[1], *late = &levels[QUARTERS - 1];
    bool is_level = late->blocks <= early->blocks + SPARE_BLOCKS && late->bytes <= early->bytes + SPARE_BYTES &&
                    late->process_kib <= early->process_kib + SPARE_PROCESS_KIB;
    printf(is_level ? "Memory stayed level.\n" : "Memory GREW.\n");
    return is_level && report_unexercised() == 0 ? 0 : 1;
}
