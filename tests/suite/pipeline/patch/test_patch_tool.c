/* resmgr diff and resmgr patch. */
#include "tool.h"

static void diff_and_patch_update_a_pack_and_report_in_json(void **state)
{
    scratch_folder *disk = *state;
    scratch_write_text(disk, "assets/story.txt", "Once");
    TOOL(0, disk, "pack", "assets", "-o", "game.rmpak");
    scratch_write_text(disk, "assets/story.txt", "Once upon a time");
    TOOL(0, disk, "pack", "assets", "-o", "new.rmpak");
    assert_contains(TOOL(0, disk, "diff", "game.rmpak", "new.rmpak", "-o", "up", "--portable", "--json")->out,
                    "\"patch_bytes\"");
    assert_contains(TOOL(3, disk, "patch", "game.rmpak", "up", "-o", "game.rmpak", "--max-pack-bytes", "9")->err,
                    "limit");
    assert_contains(TOOL(0, disk, "patch", "game.rmpak", "up", "-o", "game.rmpak", "--json")->out, "\"pack_bytes\"");
    TOOL(0, disk, "extract", "game.rmpak", "-o", "out");
    assert_file_is(disk, "out/story.txt", "Once upon a time");
    assert_contains(TOOL(3, disk, "patch", "game.rmpak", "up", "-o", "game.rmpak", "--json")->out, "already");
    TOOL(2, disk, "diff", "game.rmpak", "-o", "up");
}

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_SCRATCH(diff_and_patch_update_a_pack_and_report_in_json)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
