/* The size of a patch for 30 small edits to a cooked pack of SuperTux, and the cost of applying it.
 *
 *     bench_patches [FOLDER]
 *
 * Half of the edits paint a square into an image, and half insert a line into a level. They are made to the whole game,
 * and to a small pack with only its sprites, tiles, sounds and first world. Times are CPU time, the best of five. */
#include "support.h"

#include "base/os/file.h"
#include "base/text.h"

#include <time.h>
#include <unistd.h>

#define EDITS 30
#define ROUNDS 5
#define TGA_HEADER 18
#define LINE "; a line that an update has added\n"

typedef struct edits {
    rm_manager *rm;
    size_t seen, count;
    rm_memory_file before[EDITS], after[EDITS];
    uint64_t stored_bytes; /* of the edited files, in the new pack */
} edits;

static bool is_in_small_pack(const char *name, void *user)
{
    (void)user;
    return rmi_starts_with(name, "images/creatures/") || rmi_starts_with(name, "images/tiles/") ||
           rmi_starts_with(name, "sounds/") || rmi_starts_with(name, "levels/world1/");
}

static void add_edit(edits *e, const char *name, void *before, size_t size, void *after, size_t size_after)
{
    e->before[e->count] = (rm_memory_file){strdup(name), before, size};
    e->after[e->count] = (rm_memory_file){e->before[e->count].name, after, size_after};
    e->count++;
}

/* Both versions are written as TGA, which needs no encoder and cooks to the same thing as a PNG. */
static bool edit_image(const rm_entry *entry, void *user)
{
    edits *e = user;
    rm_handle handle = e->seen++ % 40 == 0 ? rm_acquire(e->rm, rm_register_image(e->rm), entry->name) : (rm_handle){0};
    const rm_image *image = rm_get(e->rm, handle);
    if (image && image->format == RM_PIXELS_RGBA8 && image->width >= 16 && image->height >= 16) {
        uint8_t header[TGA_HEADER] = {[2] = 2,
                                      [12] = (uint8_t)image->width,
                                      (uint8_t)(image->width >> 8),
                                      (uint8_t)image->height,
                                      (uint8_t)(image->height >> 8),
                                      32,
                                      0x28};
        size_t size = TGA_HEADER + image->size;
        uint8_t *before = malloc(size), *after = malloc(size);
        assert_true(before && after);
        memcpy(before, header, TGA_HEADER);
        memcpy(before + TGA_HEADER, image->pixels, image->size);
        memcpy(after, before, size);
        for (size_t y = image->height / 2; y < image->height / 2 + 8; y++)
            memset(after + TGA_HEADER + 4 * (y * image->width + image->width / 2), 0xC0, (size_t)4 * 8);
        add_edit(e, entry->name, before, size, after, size);
    }
    rm_release(e->rm, handle);
    return e->count < EDITS / 2;
}

static bool edit_level(const rm_entry *entry, void *user)
{
    edits *e = user;
    size_t size = (size_t)entry->size, at = size / 3, added = sizeof LINE - 1, got;
    char *before = malloc(size), *after = malloc(size + added);
    rm_stream *stream = rm_stream_open(e->rm, entry->name);
    assert_true(before && after && rm_stream_read(stream, before, size, &got) == RM_OK);
    rm_stream_close(stream);
    memcpy(after, before, at);
    memcpy(after + at, LINE, added);
    memcpy(after + at + added, before + at, size - at);
    add_edit(e, entry->name, before, size, after, size + added);
    return e->count < EDITS;
}

static bool add_if_edited(const rm_archive_entry *entry, void *user)
{
    edits *e = user;
    for (size_t i = 0; i < e->count; i++)
        e->stored_bytes += strcmp(entry->name, e->after[i].name) == 0 ? entry->stored_size : 0;
    return true;
}

static bool go_on(const rm_archive_entry *entry, void *user)
{
    (void)entry, (void)user;
    return true;
}

static void copy_and_verify(rm_manager *rm)
{
    static char block[256 << 10];
    FILE *from = fopen("new.rmpak", "rb");
    rmi_output to;
    assert_true(from && rmi_output_open(&to, "out.rmpak") == RM_OK);
    for (size_t at = 0, size; (size = fread(block, 1, sizeof block, from)) > 0; at += size)
        assert_ok(rmi_output_write(&to, at, block, size));
    assert_true(fclose(from) == 0 && rmi_output_commit(&to) == RM_OK);
    assert_ok(rm_verify_archive(rm, "out.rmpak", go_on, NULL));
}

static double cpu_ms(void)
{
    return 1000.0 * (double)clock() / CLOCKS_PER_SEC;
}

static double size_of(const char *path)
{
    rmi_file_status status;
    assert_ok(rmi_path_status(path, true, &status));
    return (double)status.size;
}

static void measure(edits *e, bool portable)
{
    double start = cpu_ms(), copying = 1e9, applying = 1e9;
    assert_ok(rm_patch_create("old.rmpak", "new.rmpak", "patch", &(rm_patch_desc){.portable = portable}));
    double making = cpu_ms() - start;
    counting_allocator memory;
    rm_patch_desc desc = {.allocator = counting_allocator_init(&memory)};
    for (int round = 0; round < ROUNDS; round++) {
        start = cpu_ms();
        copy_and_verify(e->rm);
        double middle = cpu_ms();
        assert_ok(rm_patch_apply("old.rmpak", "patch", "out.rmpak", &desc));
        double end = cpu_ms();
        copying = middle - start < copying ? middle - start : copying;
        applying = end - middle < applying ? end - middle : applying;
    }
    printf("| %s | %.1f KB | %.3fx | %.0f ms | %.0f ms | %.2fx | %.1f MB |\n", portable ? "Portable" : "Usual",
           size_of("patch") / 1e3, size_of("patch") / (double)e->stored_bytes, making, applying, applying / copying,
           (double)counting_allocator_counts(&memory).peak_bytes / 1e6);
}

static void compare_packs(edits *e, const char *game, bool (*filter)(const char *name, void *user))
{
    rm_pack_desc pack = {.folder = game,
                         .files = e->before,
                         .file_count = EDITS,
                         .cooker = rm_cook_image,
                         .filter = filter,
                         .cook.cache = "cache",
                         .trusted = true};
    rm_pack_progress totals;
    assert_ok(rm_pack_build("old.rmpak", &pack, NULL));
    pack.files = e->after;
    assert_ok(rm_pack_build("new.rmpak", &pack, &totals));
    e->stored_bytes = 0;
    assert_ok(rm_list_archive(e->rm, "new.rmpak", add_if_edited, e));
    printf("A pack of %zu files and %.1f MB, in which the %d edited files take %.0f KB.\n\n", totals.files,
           size_of("new.rmpak") / 1e6, EDITS, (double)e->stored_bytes / 1e3);
    puts("| Patch | Size | Of the edited files | Making | Applying | Of copying and verifying | Memory |");
    puts("|---|---|---|---|---|---|---|");
    measure(e, false);
    measure(e, true);
    puts("");
}

int main(int argc, char **argv)
{
    static edits e;
    char game[RMI_PATH_SIZE];
    assert_ok(rmi_real_path(argc > 1 ? argv[1] : "/usr/share/games/supertux2", game));
    scratch_folder *disk = scratch_create();
    assert_int_equal(chdir(scratch_root(disk)), 0);
    e.rm = rm_create(NULL);
    rm_mount_dir(e.rm, game, NULL);
    assert_ok(rm_list(e.rm, "images/creatures/**/*.png", edit_image, &e));
    assert_ok(rm_list(e.rm, "levels/world1/*.stl", edit_level, &e));
    assert_int_equal(e.count, EDITS);
    compare_packs(&e, game, NULL);
    compare_packs(&e, game, is_in_small_pack);
    rm_destroy(e.rm);
    scratch_destroy(disk);
    return 0;
}
