/* Faults, full disks and kills in each call that writes files. replacing.h says what must hold. */
#include "recipes.h"
#include "replacing.h"
#include "samples.h"

#include <unistd.h>

/* ---- One file ---- */

#define SAVED "out/saved"

static void write_old_file(stage *s)
{
    write_recipes(s);
    scratch_write_text(s->disk, SAVED, "the old file");
}

static rm_result save_bank(stage *s)
{
    return rm_bank_save(s->rm, rm_bank_find(s->rm, "menu"), SAVED);
}

static void a_bank_is_saved(stage *s)
{
    open_manager(s, "assets");
    static recipe soup = {"soup"};
    rm_handle adopted = stage_hold(s, rm_adopt(s->rm, register_recipes(s), "soup", &soup, sizeof soup, NULL, NULL));
    rm_group group = rm_group_create(s->rm, rm_bank_create(s->rm, "menu", RM_ANY_TYPE), "lunch");
    assert_ok(rm_group_add(s->rm, group, must_load(s, "text", "pantry/flour.txt")));
    assert_ok(rm_group_add(s->rm, group, adopted));
    assert_old_or_new(s, (replacement){save_bank});
}

/* These hold times, which are the same in each play only while they are simulated. */
static void open_timeless_manager(stage *s)
{
    uint32_t workers = s->workers;
    s->workers = 0;
    injector_simulate_time(true);
    open_manager(s, "assets");
    assert_ok(rm_trace_start(s->rm, 16384));
    must_load(s, "text", "pantry/flour.txt");
    s->workers = workers;
}

static rm_result save_snapshot(stage *s)
{
    return rm_snapshot_save(s->rm, SAVED);
}

static void a_snapshot_is_saved(stage *s)
{
    open_timeless_manager(s);
    assert_old_or_new(s, (replacement){save_snapshot});
}

static rm_result save_trace(stage *s)
{
    return rm_trace_save(s->rm, SAVED);
}

static void a_trace_is_saved(stage *s)
{
    open_timeless_manager(s);
    assert_old_or_new(s, (replacement){save_trace});
}

static rm_result save_preferences(stage *s)
{
    return rm_save_preferences(s->rm, SAVED);
}

static void preferences_are_saved(stage *s)
{
    open_manager(s, NULL);
    assert_ok(rm_set_virtual(s->rm, rm_find_type(s->rm, "text"), "sign", "neon.txt"));
    assert_old_or_new(s, (replacement){save_preferences});
}

#if RMI_HAS_PACK
/* The pack lies among its own input, and so does what a killed run leaves. */
static void write_art(stage *s)
{
    const char *name;
    rm_writer image = sample_image(0, &name);
    scratch_write(s->disk, "out/art/a.png", image.data, image.size);
    rm_writer_free(&image);
    scratch_write_text(s->disk, "out/a.txt", "tick tock tick tock tick tock tick tock tick tock tick tock");
    scratch_write_text(s->disk, SAVED, "the old file");
}

static rm_result write_pack(stage *s)
{
    rm_pack_desc desc = {.folder = "out",
                         .files = &(rm_memory_file){"b.txt", "memory", 6},
                         .file_count = 1,
                         .order = (const char *[]){"b.txt"},
                         .order_count = 1,
                         .codec = RM_CODEC_LZ4,
                         .threads = 1 + s->workers,
                         .cooker = rm_cook_image,
                         .force = true,
                         .allocator = s->allocator};
    return rm_pack_build(SAVED, &desc, NULL);
}

static void a_pack_is_written(stage *s)
{
    assert_old_or_new(s, (replacement){write_pack});
}
#endif

#if RMI_HAS_XML
/* ---- The catalog ---- */

#define PIT "Ann/pit-1.xml"

static const rm_install_desc into_out = {.folder = "out", .force = true};

static void write_download(stage *s)
{
    scratch_write_text(s->disk, "in/" PIT,
                       "<Resource author='Ann' category='' name='pit' version='1'><Files><File src='./floor.txt'/>"
                       "<File src='Bob/hum.txt'/></Files></Resource>");
    scratch_write_text(s->disk, "in/Ann/floor.txt", "new floor");
    scratch_write_text(s->disk, "in/Bob/hum.txt", "hum");
    scratch_write_text(s->disk, "out/Ann/floor.txt", "old floor");
}

/* Of the record, the floor, the manifest and the hum. The manifest comes last. */
#define INSTALL_STAGES "oooo nooo nnoo nnon nnnn"

static rm_result install_manifest(stage *s)
{
    return rm_install_file(s->rm, "in/" PIT, &into_out);
}

static void a_manifest_is_installed(stage *s)
{
    open_manager(s, NULL);
    assert_old_or_new(s, (replacement){install_manifest, INSTALL_STAGES, .undoes = true});
}

#if RMI_HAS_PACK
static rm_result package(stage *s)
{
    return rm_package(s->rm, PIT, SAVED);
}

static void a_package_is_written(stage *s)
{
    open_manager(s, "in");
    assert_old_or_new(s, (replacement){package});
}

static void write_package(stage *s)
{
    write_download(s);
    open_manager(s, "in");
    assert_ok(rm_package(s->rm, PIT, "in/pit.rmpak"));
}

static rm_result install_package(stage *s)
{
    return rm_install(s->rm, "pit.rmpak", &into_out);
}

static void a_package_is_installed(stage *s)
{
    open_manager(s, "in");
    assert_old_or_new(s, (replacement){install_package, INSTALL_STAGES, .undoes = true});
}
#endif

/* The hum was brought by the pit, but the song needs it too. */
static void install_pit_and_song(stage *s)
{
    write_download(s);
    scratch_remove(s->disk, "out");
    open_manager(s, NULL);
    assert_ok(install_manifest(s));
    scratch_write_text(s->disk, "out/song.xml",
                       "<Resource name='song'><Files><File src='Bob/hum.txt'/></Files></Resource>");
}

/* Once the manifest has gone, only a new install tells what else was its own. */
static rm_result uninstall(stage *s)
{
    rm_result result = access("out/" PIT, F_OK) == 0 ? RM_OK : install_manifest(s);
    return result == RM_OK ? rm_uninstall(s->rm, PIT, &(rm_install_desc){.folder = "out"}) : result;
}

static void a_manifest_is_uninstalled(stage *s)
{
    open_manager(s, NULL);
    assert_old_or_new(s, (replacement){uninstall, "ooo== oon== onn== nnn=="});
}

static rm_result create_manifest(stage *s)
{
    rm_manifest_desc desc = {{"Bob", "", "song"}, (const char *[]){"in/Bob/hum.txt"}, 1, .sha256 = RMI_HAS_SHA256};
    rm_result result = rm_create_manifest(s->rm, "out", &desc, NULL);
    return result == RM_ERR_EXISTS && s->killed ? RM_OK : result; /* it was killed while it tidied up */
}

static void a_manifest_is_created(stage *s)
{
    open_manager(s, NULL);
    assert_old_or_new(s, (replacement){create_manifest, "=oo =no =nn", .undoes = true});
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        WRITING_CHAPTER(write_old_file, a_bank_is_saved),
        WRITING_CHAPTER(write_old_file, a_snapshot_is_saved),
        WRITING_CHAPTER(write_old_file, a_trace_is_saved),
        WRITING_CHAPTER(write_old_file, preferences_are_saved),
#if RMI_HAS_PACK
        WRITING_CHAPTER(write_art, a_pack_is_written),
#endif
#if RMI_HAS_XML
        WRITING_CHAPTER(write_download, a_manifest_is_installed),
        WRITING_CHAPTER(install_pit_and_song, a_manifest_is_uninstalled),
        WRITING_CHAPTER(write_download, a_manifest_is_created),
#endif
#if RMI_HAS_XML && RMI_HAS_PACK
        WRITING_CHAPTER(write_download, a_package_is_written),
        WRITING_CHAPTER(write_package, a_package_is_installed),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
