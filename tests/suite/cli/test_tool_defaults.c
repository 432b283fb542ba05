/* The tool's safe defaults, and the flags that lift them. */
#include "archives.h"
#include "tool.h"

#include <unistd.h>

#define PIXEL "P6 1 1 255\nrgb" /* an image */
#define LFS_POINTER "version https://git-lfs.github.com/spec/v1\noid sha256:0123\nsize 977\n"
#define WEB_PAGE "<!DOCTYPE html>\n<html><body>Sign in</body></html>"

static void pack_says_how_many_private_files_it_left_out(void **state)
{
    scratch_write_text(*state, "in/a.txt", "a");
    scratch_write_text(*state, "in/.env", "token");
    scratch_write_text(*state, "in/.git/config", "token");
    const char *out = TOOL(0, *state, "pack", "in", "-o", "a.rmpak")->out;
    assert_contains(out, "left out 2");
    assert_contains(out, "--dot-files");
    assert_null(strstr(TOOL(0, *state, "list", "a.rmpak")->out, ".env"));
    assert_contains(TOOL(0, *state, "pack", "in", "-o", "a.rmpak", "--json")->out, "\"left_out_files\": 2");
    assert_null(strstr(TOOL(0, *state, "pack", "in", "-o", "a.rmpak", "--dot-files")->out, "left out"));
    assert_contains(TOOL(0, *state, "list", "a.rmpak")->out, ".env");
}

static void a_link_that_leaves_the_folder_needs_trusted(void **state)
{
    scratch_write_text(*state, "shared/dot.ppm", PIXEL);
    scratch_make_folder(*state, "in");
    assert_int_equal(symlink("../shared", scratch_path(*state, "in/art")), 0);
    assert_contains(TOOL(3, *state, "pack", "in", "-o", "a.rmpak")->err, "--trusted");
    assert_false(scratch_exists(*state, "a.rmpak"));
    assert_contains(TOOL(1, *state, "check", "in")->err, "--trusted");
    assert_contains(TOOL(0, *state, "check", "in", "--trusted")->out, "1 loaded");
    assert_contains(TOOL(0, *state, "pack", "in", "-o", "a.rmpak", "--trusted")->out, "1 file");
    assert_contains(TOOL(0, *state, "pack", "in", "-o", "a.rmpak", "-x", "art/**")->out, "0 files");
}

static void a_dangling_link_is_a_problem_unless_it_is_excluded(void **state)
{
    scratch_write_text(*state, "in/a.txt", "a");
    assert_int_equal(symlink("../moved", scratch_path(*state, "in/music")), 0);
    assert_contains(TOOL(1, *state, "pack", "in", "-o", "a.rmpak")->err, "music");
    assert_string_equal(TOOL(0, *state, "pack", "in", "-o", "a.rmpak", "-x", "music")->err, "");
    assert_string_equal(TOOL(0, *state, "pack", "in", "-o", "a.rmpak", "-x", "music/**")->err, "");
    TOOL(1, *state, "pack", "in", "-o", "a.rmpak", "-x", "**/*.txt");
}

static void pack_replaces_an_input_only_with_force(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "in/story.txt", "Once");
    assert_contains(TOOL(3, f->folder, "pack", "in", "-o", "in/story.txt")->err, "--force");
    assert_file_is(f->folder, "in/story.txt", "Once");
    TOOL(0, f->folder, "pack", "in", "-o", "in/story.txt", "--force");

    assert_ok(rm_bank_save(f->rm, rm_bank_create(f->rm, "level", RM_ANY_TYPE), scratch_path(f->folder, "a.bank")));
    assert_contains(TOOL(3, f->folder, "pack", "in", "--order", "a.bank", "-o", "a.bank")->err, "--force");
}

static void check_and_pack_name_a_pointer_and_a_page(void **state)
{
    scratch_write_text(*state, "in/level.dat", LFS_POINTER);
    scratch_write_text(*state, "in/story.txt", LFS_POINTER);
    scratch_write_text(*state, "in/wall.png", WEB_PAGE);
    scratch_write_text(*state, "in/help.html", WEB_PAGE);
    const char *commands[][5] = {{"pack", "in", "-o", "a.rmpak"}, {"check", "in"}, {"check", "a.rmpak"}};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *err = run_tool(1, *state, commands[i], __FILE__, __LINE__)->err;
        assert_contains(err, "level.dat: it is a Git LFS pointer");
        assert_contains(err, "story.txt: it is a Git LFS pointer");
        assert_contains(err, "wall.png: it is an HTML page");
        assert_null(strstr(err, "help.html"));
    }
}

static void write_link_of_chain(scratch_folder *disk, int number, int next, const char *attributes)
{
    char name[32], text[128];
    snprintf(name, sizeof name, "in/%d.xml", number);
    snprintf(text, sizeof text, "<Resource name='m'><Files><File src='%d.xml' %s/></Files></Resource>", next,
             attributes);
    scratch_write_text(disk, name, text);
}

static void check_finds_a_cycle_of_manifests_that_no_lazy_reference_breaks(void **state)
{
    if (!RMI_HAS_XML)
        skip_because("RESMGR_XML is off");
    for (int i = 0; i < 5; i++)
        write_link_of_chain(*state, i, i < 4 ? i + 1 : 2, "");
    const tool_run *run = TOOL(1, *state, "check", "in", "--json");
    assert_contains(run->out, "RM_ERR_CYCLE");
    assert_contains(run->out, "4.xml");
    write_link_of_chain(*state, 3, 4, "load='lazy'");
    assert_contains(TOOL(0, *state, "check", "in")->out, "5 loaded");
}

static void check_judges_a_shared_file_once_and_each_claim_about_it(void **state)
{
    if (!RMI_HAS_XML)
        skip_because("RESMGR_XML is off");
    scratch_write_text(*state, "in/broken.ppm", "P6 broken");
    scratch_write_text(*state, "in/dot.dat", PIXEL);
    scratch_write_text(*state, "in/a.xml",
                       "<Resource name='a'><Files><File src='broken.ppm'/><File src='dot.dat' type='image'/>"
                       "</Files></Resource>");
    scratch_write_text(*state, "in/b.xml",
                       "<Resource name='b'><Files><File src='broken.ppm'/><File src='dot.dat' type='sound'/>"
                       "</Files></Resource>");
    const tool_run *run = TOOL(1, *state, "check", "in");
    assert_contains(run->out, "2 problems");
    assert_contains(run->err, "broken.ppm: ");
    assert_contains(run->err, "b.xml: ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRATCH(pack_says_how_many_private_files_it_left_out),
        WITH_SCRATCH(a_link_that_leaves_the_folder_needs_trusted),
        WITH_SCRATCH(a_dangling_link_is_a_problem_unless_it_is_excluded),
        WITH_MANAGER(pack_replaces_an_input_only_with_force),
        WITH_SCRATCH(check_and_pack_name_a_pointer_and_a_page),
        WITH_SCRATCH(check_finds_a_cycle_of_manifests_that_no_lazy_reference_breaks),
        WITH_SCRATCH(check_judges_a_shared_file_once_and_each_claim_about_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
