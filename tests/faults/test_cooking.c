/* Faults, full disks and kills while cooking. None may leave the cache with anything that changes a later result. */
#include "stage.h"

#include "base/log.h"

/* Emits the file and then "inc", and a second output. */
static rm_result cook_joined(rm_cook *cook, void *user)
{
    (void)user;
    rm_bytes included;
    if (rm_cook_read(cook, "inc", &included) != RM_OK)
        return rm_last_result();
    char text[64];
    int length =
        snprintf(text, sizeof text, "%s%s", (const char *)rm_cook_bytes(cook).data, (const char *)included.data);
    rm_result result = rm_cook_emit(cook, NULL, NULL, (rm_bytes){text, (size_t)length});
    return result == RM_OK ? rm_cook_emit(cook, "a.side", NULL, included) : result;
}

static const rm_cooker_desc joined = {"joined", 1, cook_joined};
static const rm_cook_desc cooking = {.rules = "rules.ini", .cache = "cache", .cookers = &joined, .cooker_count = 1};

static rm_result build(stage *s, const char *path, rm_cook_desc cook)
{
    rm_pack_desc desc = {.folder = "in", .codec = RM_CODEC_LZ4, .threads = 1, .allocator = s->allocator, .cook = cook};
    desc.log = rmi_log_nothing;
    return rm_pack_build(path, &desc, NULL);
}

static void write_sources(stage *s)
{
    scratch_write_text(s->disk, "rules.ini", "[*.{txt,md}]\ncook = joined\n[inc]\ncook = skip\n");
    scratch_write_text(s->disk, "in/a.txt", "a");
    scratch_write_text(s->disk, "in/inc", "new");
    rm_cook_desc uncached = cooking;
    uncached.cache = NULL;
    assert_ok(
        rm_pack_build("clean.rmpak", &(rm_pack_desc){.folder = "in", .codec = RM_CODEC_LZ4, .cook = uncached}, NULL));
}

static void assert_equals_the_clean_pack(void)
{
    size_t size, clean_size;
    char *pack = slurp_file("a.rmpak", &size), *clean = slurp_file("clean.rmpak", &clean_size);
    assert_true(size == clean_size && memcmp(pack, clean, size) == 0);
    free(pack);
    free(clean);
}

static void a_pack_is_rebuilt_after_an_include_has_changed(stage *s)
{
    scratch_make_folder(s->disk, "cache");
    scratch_remove(s->disk, "cache");
    scratch_write_text(s->disk, "in/inc", "old");
    assert_ok(build(s, "a.rmpak", cooking));
    scratch_write_text(s->disk, "in/inc", "new");
    let_faults_in(s);
    STEP(s, build(s, "a.rmpak", cooking));
    assert_equals_the_clean_pack();
    injector_disarm();
    assert_ok(build(s, "a.rmpak", cooking));
    assert_equals_the_clean_pack();
}

static void a_mount_cooks_on_demand(stage *s)
{
    open_manager(s, NULL);
    rm_cook_desc uncached = cooking;
    uncached.cache = NULL;
    let_faults_in(s);
    MAKE(s, rm_mount_cooked(s->rm, "in", &uncached, NULL).bits);
    assert_string_equal(text_of(s, must_load(s, "text", "a.txt")), "anew");
    assert_streams(s, "a.side", "new", 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WRITING_CHAPTER(write_sources, a_pack_is_rebuilt_after_an_include_has_changed),
        CHAPTER(write_sources, a_mount_cooks_on_demand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
