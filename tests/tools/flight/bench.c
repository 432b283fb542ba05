/* Measures the flight: its pool, its moves between levels, what they read, and the time of wishes and uploads. */
#include "flight.h"

#include "assets/gl.h"
#include "support.h"
#include "zip_builder.h"

#include <time.h>

#define BUDGET (4 << 20)
#define UPDATE_US 2000
#define FRAMES_A_SECOND 30
#define LAP_SECONDS 76
#define LARGE_SIDE 4096
#define LARGE_LEVELS 13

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

/* With no workers, a frame's loads are all done within it, so the figures don't depend on the machine's speed. */
static rm_manager *start(rm_allocator allocator)
{
    rm_manager *rm = rm_create(&(rm_config){.allocator = allocator});
    assert_ok(register_assets(&f.assets, rm, BUDGET));
    return rm;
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

static void fly_from(const char *source, rm_mount mount)
{
    assert_true(mount.bits);
    printf("\nFrom %s:\n", source);
    fly_a_lap();
}

static void stop(void)
{
    release_world(&f);
    rm_destroy(f.assets.rm);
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

static void load_from_a_mapped_pack(const char *pack, const char *name)
{
    counting_allocator memory;
    assert_true(rm_mount_pack(start(counting_allocator_init(&memory)), pack, &(rm_mount_desc){.map = true}).bits);
    rm_handle tile = rm_acquire(f.assets.rm, f.assets.texture, name);
    size_t before = counting_allocator_counts(&memory).peak_bytes;
    assert_ok(rm_want_detail(f.assets.rm, tile, 0, 1));
    UPDATE_UNTIL(f.assets.rm, rm_detail(f.assets.rm, tile) == 0);
    double side = ((const texture *)rm_get(f.assets.rm, tile))->width;
    printf("Memory taken from a mapped pack, over level 0   %8.3fx  %s\n",
           (double)(counting_allocator_counts(&memory).peak_bytes - before) / (side * side / 2), name);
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

/* The one call of that upload that can't be sliced. */
static void time_the_drivers_allocation(void)
{
    GLuint name;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    double start_us = thread_us();
    gl.TexStorage2D(GL_TEXTURE_2D, LARGE_LEVELS, GL_SRGB8_ALPHA8, LARGE_SIDE, LARGE_SIDE);
    printf("  glTexStorage2D alone, for such a texture      %8.2f ms\n", (thread_us() - start_us) / 1000);
    glDeleteTextures(1, &name);
}

/* ---- The world as plain files ---- */

typedef struct unpacking {
    rm_manager *rm;
    rm_type type;
    scratch_folder *disk;
    zip_builder zip;
} unpacking;

static rm_result copy_file(rm_load *load, void *user)
{
    unpacking *u = user;
    rm_bytes bytes = rm_load_bytes(load);
    char path[RM_MAX_NAME + 8];
    snprintf(path, sizeof path, "plain/%s", rm_load_name(load));
    scratch_write(u->disk, path, bytes.data, bytes.size);
    if (strcmp(rm_load_name(load), "land/0-0.png") == 0)
        scratch_write(u->disk, "one/plain.ktx2", bytes.data, bytes.size);
    zip_add(&u->zip, (zip_item){.name = rm_load_name(load), .data = bytes.data, .size = bytes.size});
    rm_load_set_data(load, u, 0);
    return RM_OK;
}

static bool copy_entry(const rm_entry *entry, void *user)
{
    unpacking *u = user;
    rm_handle file = rm_acquire(u->rm, u->type, entry->name);
    assert_ok(rm_status(u->rm, file));
    return rm_release(u->rm, file) == RM_OK;
}

static bool accept_any(rm_bytes head, void *user)
{
    (void)head, (void)user;
    return true;
}

/* Writes the folder "plain" and "plain.zip". The KTX2 files keep the names that the models know, and are recognised by
 * their content. */
static void unpack(const char *pack, scratch_folder *disk)
{
    unpacking u = {.rm = rm_create(NULL), .disk = disk};
    u.type = rm_register_type(u.rm, &(rm_type_desc){.name = "file"});
    rm_loader_desc loader = {.type = u.type, .probe = accept_any, .cooked = "ktx2", .load = copy_file, .user = &u};
    assert_ok(rm_register_loader(u.rm, &loader));
    assert_true(rm_mount_pack(u.rm, pack, NULL).bits);
    assert_ok(rm_list(u.rm, NULL, copy_entry, &u));
    rm_destroy(u.rm);
    byte_buffer zip = zip_finish(&u.zip);
    scratch_write(disk, "plain.zip", zip.bytes, zip.size);
    free(zip.bytes);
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

    unpack(pack, disk);

    rm_allocator usual = {0};
    fly_from("the mount that cooks, with its cache full",
             rm_mount_cooked(start(usual), WORLD_FOLDER, &desc.cook, NULL));
    stop();
    fly_from("a folder of KTX2 files", rm_mount_dir(start(usual), scratch_path(disk, "plain"), NULL));
    stop();
    fly_from("a stored zip of them", rm_mount_zip(start(usual), scratch_path(disk, "plain.zip"), NULL));
    stop();
    fly_from("the pack", rm_mount_pack(start(usual), pack, NULL));
    stand_still();
    time_wishes();
    stop();

    load_from_a_mapped_pack(pack, "land/0-0.png");
    const char *plain_pack = scratch_path(disk, "plain.rmpak");
    assert_ok(
        rm_pack_build(plain_pack, &(rm_pack_desc){.folder = scratch_path(disk, "one"), .codec = RM_CODEC_STORE}, NULL));
    load_from_a_mapped_pack(plain_pack, "plain.ktx2");
    time_a_large_upload();
    time_the_drivers_allocation();
    scratch_destroy(disk);
    close_window(&f);
    return 0;
}
