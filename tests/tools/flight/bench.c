/* Measures the flight: its pool, its moves between levels, what they read, and the time of wishes and uploads. */
#include "flight.h"

#include "support.h"

#include <time.h>

#define BUDGET (4 << 20)
#define UPDATE_US 2000
#define FRAMES_A_SECOND 30
#define LAP_SECONDS 76
#define LARGE_SIDE 4096

static flight f;

static double thread_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* What the process has read from files, as Linux counts it. */
static double bytes_read(void)
{
    char line[64] = "";
    FILE *file = fopen("/proc/self/io", "r");
    assert_true(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtod(line + strlen("rchar:"), NULL);
}

/* With no workers, a frame's loads are all done within it, so the figures don't depend on the machine's speed. With
 * no pack, it mounts the folder.
 */
static void start(const char *pack, bool map, rm_allocator allocator)
{
    rm_manager *rm = rm_create(&(rm_config){.allocator = allocator});
    assert_ok(register_assets(&f.assets, rm, BUDGET));
    rm_cook_desc cook = {.rules = RULES_FILE, .cache = CACHE_FOLDER};
    rm_mount mount =
        pack ? rm_mount_pack(rm, pack, &(rm_mount_desc){.map = map}) : rm_mount_cooked(rm, WORLD_FOLDER, &cook, NULL);
    assert_true(mount.bits);
}

static void run_frame(void)
{
    wish_for_detail(&f);
    assert_ok(rm_update(f.assets.rm, RM_FOREVER));
}

static uint64_t moves(void)
{
    return rm_get_stats(f.assets.rm, f.assets.texture).reloads;
}

/* The bytes of a texture's levels from one up to another. The tiles are BC1, and the balloons' image is RGBA8. */
static double level_bytes(size_t index, uint32_t from, uint32_t until)
{
    const texture *t = rm_get(f.assets.rm, f.wishes[index].texture);
    double sum = 0;
    for (uint32_t level = from; level < until; level++) {
        double side = t->width >> level;
        sum += index < (size_t)TILES * TILES ? SDL_max(side * side / 2, 8) : side * side * 4;
    }
    return sum;
}

static void fly_a_lap(void)
{
    static uint32_t shown[MOST_WISHES];
    acquire_world(&f);
    fly_to(&f, 0);
    assert_ok(rm_update(f.assets.rm, RM_FOREVER));
    wish_for_detail(&f);
    assert_int_equal(f.wish_count, TILES * TILES + 1);
    double all = 0, newly_shown = 0, before = bytes_read();
    for (size_t i = 0; i < f.wish_count; i++) {
        shown[i] = rm_detail(f.assets.rm, f.wishes[i].texture);
        all += level_bytes(i, 0, shown[i] + 1);
    }
    for (int frame = 0; frame < LAP_SECONDS * FRAMES_A_SECOND; frame++) {
        fly_to(&f, (double)frame / FRAMES_A_SECOND);
        run_frame();
        for (size_t i = 0; i < (size_t)TILES * TILES; i++) { /* the balloons' image is in memory, and reads nothing */
            uint32_t level = rm_detail(f.assets.rm, f.wishes[i].texture);
            newly_shown += level_bytes(i, level, shown[i]);
            shown[i] = level;
        }
    }
    double read = bytes_read() - before;
    printf("All texture, over the budget                    %8.1fx\n", all / BUDGET);
    printf("The pool's peak, over its budget                %8.3fx\n",
           (double)rm_pool_get_stats(f.assets.rm, f.assets.pool).peak_bytes / BUDGET);
    printf("Moves in a lap                                  %8llu\n", (unsigned long long)moves());
    printf("Bytes read, over those of levels newly shown    %8.2fx\n", read / newly_shown);
}

static void stand_still(void)
{
    for (int frame = 0; frame < 2 * FRAMES_A_SECOND; frame++)
        run_frame();
    uint64_t before = moves();
    for (int frame = 0; frame < 60 * FRAMES_A_SECOND; frame++)
        run_frame();
    printf("Moves in a minute, after standing still for 2 s %8llu\n", (unsigned long long)(moves() - before));
}

static void time_wishes(void)
{
    double least[2] = {1e30, 1e30};
    for (int round = 0; round < 20; round++) {
        double start_us = thread_us();
        for (int i = 0; i < 5000; i++) {
            for (const wish *w = f.wishes; round % 2 == 0 && w < f.wishes + f.wish_count; w++)
                rm_get(f.assets.rm, w->texture);
            for (const wish *w = f.wishes; round % 2 == 1 && w < f.wishes + f.wish_count; w++)
                rm_want_detail(f.assets.rm, w->texture, w->level, w->importance);
        }
        double took = thread_us() - start_us;
        least[round % 2] = SDL_min(least[round % 2], took);
    }
    printf("An unchanged wish, over rm_get                  %8.2fx\n", least[1] / least[0]);
}

static void load_from_a_mapped_pack(const char *pack)
{
    counting_allocator memory;
    start(pack, true, counting_allocator_init(&memory));
    rm_handle tile = rm_acquire(f.assets.rm, f.assets.texture, "land/0-0.png");
    size_t before = counting_allocator_counts(&memory).peak_bytes;
    assert_ok(rm_want_detail(f.assets.rm, tile, 0, 1));
    UPDATE_UNTIL(f.assets.rm, rm_detail(f.assets.rm, tile) == 0);
    double side = ((const texture *)rm_get(f.assets.rm, tile))->width;
    printf("Memory taken from a mapped pack, over level 0   %8.3fx\n",
           (double)(counting_allocator_counts(&memory).peak_bytes - before) / (side * side / 2));
    assert_ok(rm_release(f.assets.rm, tile));
    rm_destroy(f.assets.rm);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void time_a_large_upload(void)
{
    size_t size = (size_t)LARGE_SIDE * LARGE_SIDE * 3 + 32;
    char *file = calloc(1, size);
    assert_non_null(file);
    snprintf(file, size, "P6 %d %d 255 ", LARGE_SIDE, LARGE_SIDE);
    rm_manager *rm = rm_create(&(rm_config){.workers = 1});
    assert_ok(register_assets(&f.assets, rm, 256 << 20));
    assert_true(rm_mount_memory(rm, &(rm_memory_file){"large.ppm", file, size}, 1, NULL).bits);
    rm_handle large = rm_acquire(rm, f.assets.texture, "large.ppm");
    assert_ok(rm_want_detail(rm, large, 0, 1));

    static double times[10000];
    size_t count = 0;
    for (test_wait wait = {0}; rm_detail(rm, large) > 0; keep_waiting(&wait, "the upload", __FILE__, __LINE__)) {
        double start_us = thread_us();
        assert_ok(rm_update(rm, UPDATE_US));
        times[count] = thread_us() - start_us;
        count += times[count] > 100 && count + 1 < sizeof times / sizeof *times; /* the others waited for the worker */
    }
    qsort(times, count, sizeof *times, compare_doubles);
    assert_true(count > 1);
    printf("Updates of 2 ms that upload 4096 x 4096         %8zu\n", count);
    printf("  CPU time: median, second worst, worst         %8.2f %.2f %.2f ms\n", times[count / 2] / 1000,
           times[count - 2] / 1000, times[count - 1] / 1000);
    assert_ok(rm_release(rm, large));
    rm_destroy(rm);
    free(file);
}

int main(void)
{
    setenv("CMOCKA_TEST_ABORT", "1", 1); /* or an assertion outside a test would fail without a word */
    if (!open_window(&f, 1280, 720, SDL_WINDOW_HIDDEN))
        fail_msg("%s", SDL_GetError());
    scratch_folder *disk = scratch_create();
    const char *pack = scratch_path(disk, "world.rmpak");
    /* Stored, so that compression doesn't flatter the bytes read. */
    rm_pack_desc desc = {
        .folder = WORLD_FOLDER, .codec = RM_CODEC_STORE, .cook = {.rules = RULES_FILE, .cache = CACHE_FOLDER}};
    assert_ok(rm_pack_build(pack, &desc, NULL));

    puts("From the mount that cooks, with its cache full:");
    start(NULL, false, (rm_allocator){0});
    fly_a_lap();
    release_world(&f);
    rm_destroy(f.assets.rm);

    puts("\nFrom the pack:");
    start(pack, false, (rm_allocator){0});
    fly_a_lap();
    stand_still();
    time_wishes();
    release_world(&f);
    rm_destroy(f.assets.rm);
    load_from_a_mapped_pack(pack);
    time_a_large_upload();
    scratch_destroy(disk);
    close_window(&f);
    return 0;
}
