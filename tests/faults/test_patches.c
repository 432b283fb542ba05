/* Faults, full disks and kills while a patch is made or applied. replacing.h says what must hold. */
#include "replacing.h"

static void write_packs(stage *s)
{
    static char level[6000];
    for (size_t i = 0; i < sizeof level; i++)
        level[i] = (char)('a' + i * i % 997 % 7);
    rm_memory_file files[] = {{"kept", "kept", 4}, {"level", level, sizeof level}, {"new", "new", 3}};
    scratch_write_text(s->disk, "out/update", "an older patch");
    assert_ok(rm_pack_build("out/game.rmpak", &(rm_pack_desc){.files = files, .file_count = 2, .threads = 1}, NULL));
    level[100] = '!';
    assert_ok(rm_pack_build("new.rmpak", &(rm_pack_desc){.files = files, .file_count = 3, .threads = 1}, NULL));
    assert_ok(rm_patch_create("out/game.rmpak", "new.rmpak", "update", NULL));
}

static rm_result create(stage *s)
{
    return rm_patch_create("out/game.rmpak", "new.rmpak", "out/update", &(rm_patch_desc){.allocator = s->allocator});
}

static void a_patch_is_made(stage *s)
{
    assert_old_or_new(s, (replacement){.write = create});
}

static rm_result apply(stage *s)
{
    rm_result result =
        rm_patch_apply("out/game.rmpak", "update", "out/game.rmpak", &(rm_patch_desc){.allocator = s->allocator});
    return result == RM_ERR_EXISTS ? RM_OK : result; /* an earlier try was killed after its rename */
}

static void a_pack_is_patched_in_place(stage *s)
{
    assert_old_or_new(s, (replacement){.write = apply});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WRITING_CHAPTER(write_packs, a_patch_is_made),
        WRITING_CHAPTER(write_packs, a_pack_is_patched_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
