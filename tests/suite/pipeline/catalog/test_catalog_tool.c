/* The catalog's commands of the resmgr tool, run as a user would. */
#include "tool.h"
#include "zip_builder.h"

#include "disk/lock.h"

#include <signal.h>
#include <unistd.h>

#define PIT "Ann/pit-1.2.level.xml"

static void a_resource_is_created_packaged_installed_listed_and_uninstalled(void **state)
{
    scratch_folder *folder = *state;
    scratch_write_text(folder, "intro.txt", "Once");
    const tool_run *run = TOOL(0, folder, "create", "work", "intro.txt", "--author", "Ann", "--category", ".", "--name",
                               "pit", "--version", "1.2", "--type", "level");
    assert_string_equal(run->out, PIT "\n");
    assert_contains(TOOL(0, folder, "check", "work")->out, "2 files, 2 loaded, 0 problems");
    TOOL(0, folder, "package", "work", PIT, "-o", "pit.rmpak");
    assert_string_equal(TOOL(0, folder, "install", "pit.rmpak", "--user", "user")->out,
                        "written    Ann/intro.txt\nwritten    " PIT "\n");

    TOOL(0, folder, "create", "game", "--name", "arena", "--type", "level");
    run = TOOL(0, folder, "catalog", "game", "--user", "user", "--type", "level");
    assert_contains(run->out, "bundled   Anonymous/unsorted/arena-1.0.level.xml\npit ");
    assert_contains(run->out, "installed " PIT "\n2 resources\n");
    run = TOOL(0, folder, "catalog", "game", "--user", "user", "--origin", "installed", "--json");
    assert_contains(run->out, "\"" PIT "\"");
    assert_null(strstr(run->out, "arena"));

    assert_contains(TOOL(0, folder, "uninstall", PIT, "--user", "user")->out, "removed    Ann/intro.txt");
    assert_int_equal(rmdir(scratch_path(folder, "user")), 0);
}

static void a_zip_is_installed_once_what_it_lacks_is_accounted_for(void **state)
{
    scratch_folder *folder = *state;
    zip_builder zip = {0};
    zip_add(&zip, (zip_item){.name = "pit\\map.xml",
                             .method = ZIP_DEFLATE,
                             .data = "<Resource author='Ann' category='' name='pit' version='1.2' type='level'><Files>"
                                     "<File src='./floor.txt'/><File src='std/wall.txt'/></Files></Resource>"});
    zip_add(&zip, (zip_item){.name = "pit\\Floor.TXT", .data = "floor"});
    zip_add(&zip, (zip_item){.name = "../escape.txt", .data = "out"});
    byte_buffer bytes = zip_finish(&zip);
    scratch_write(folder, "pit.zip", bytes.bytes, bytes.size);
    free(bytes.bytes);

    assert_contains(TOOL(3, folder, "install", "pit.zip", "-u", "user")->err, "--with");
    assert_false(scratch_exists(folder, "user"));
    scratch_write_text(folder, "game/std/wall.txt", "wall");
    scratch_write_text(folder, "user/Ann/floor.txt", "mine");
    assert_contains(TOOL(3, folder, "install", "pit.zip", "-u", "user", "--with", "game")->err, "--force");
    TOOL(0, folder, "install", "pit.zip", "-u", "user", "--with", "game", "--force");
    assert_true(scratch_exists(folder, "user/" PIT));
    assert_false(scratch_exists(folder, "escape.txt") || scratch_exists(folder, "user/std"));
}

static void check_reports_every_missing_dependency(void **state)
{
    scratch_folder *folder = *state;
    scratch_write_text(folder, "fine/a.xml",
                       "<Resource name='a'><Files><File type='text' src='maybe.txt' optional='true'/>"
                       "<File type='text' src='virtual/sign'/></Files><Graphic name='sky'/></Resource>");
    const tool_run *run = TOOL(0, folder, "check", "fine");
    assert_contains(run->err, "maybe.txt");
    assert_contains(run->err, "sky-1.0.aatex.png");

    scratch_write_text(
        folder, "broken/a.xml",
        "<Resource name='a'><Files><File type='mesh' src='one.obj'/><File src='two.ogg' load='stream'/>"
        "<File type='text' src='virtual/sign(three.txt)'/><ResourceRef name='four'/></Files></Resource>");
    run = TOOL(1, folder, "check", "broken", "--json");
    static const char *const missing[] = {"one.obj", "two.ogg", "three.txt", "four-1.0.xml"};
    for (size_t i = 0; i < sizeof missing / sizeof *missing; i++)
        assert_contains(run->out, missing[i]);
}

static void check_excuses_the_games_own_types_but_not_a_file_of_the_wrong_one(void **state)
{
    scratch_folder *folder = *state;
    scratch_write_text(folder, "in/tour.xml", "<Resource name='tour'><Files><File src='map.xml'/></Files></Resource>");
    scratch_write_text(folder, "in/map.xml",
                       "<Resource name='map'><Files><File type='mesh' src='rock.dat'/></Files></Resource>");
    scratch_write_text(folder, "in/rock.dat", "rock");
    TOOL(0, folder, "check", "in");
    scratch_write_text(
        folder, "in/sky.xml",
        "<Resource name='sky'><Files><File type='image' src='rock.dat' load='lazy'/></Files></Resource>");
    assert_contains(TOOL(1, folder, "check", "in")->err, "sky.xml: image \"rock.dat\"");
}

#if RMI_HAS_SHA256
static void check_reports_a_wrong_sha256_of_a_file_that_it_cannot_load(void **state)
{
    scratch_folder *folder = *state;
    scratch_write_text(folder, "ship.obj", "v 0 0 0");
    TOOL(0, folder, "create", "work", "ship.obj", "--name", "ship", "--sha256");
    TOOL(0, folder, "check", "work");
    scratch_write_text(folder, "work/Anonymous/unsorted/ship.obj", "v 1 1 1");
    assert_contains(TOOL(1, folder, "check", "work", "--json")->out, "sha256");
}
#endif

static void package_takes_private_files_and_replaces_its_input_only_when_told_to(void **state)
{
    scratch_folder *folder = *state;
    scratch_write_text(folder, "in/.env", "token");
    scratch_write_text(folder, "in/dot.xml", "<Resource name='dot'><Files><File src='.env'/></Files></Resource>");
    assert_contains(TOOL(3, folder, "package", "in", "dot.xml", "-o", "a.rmpak")->err, "--dot-files");
    TOOL(0, folder, "package", "in", "dot.xml", "-o", "a.rmpak", "--dot-files");

    assert_int_equal(symlink(scratch_write_text(folder, "secret", "x"), scratch_path(folder, "in/art.txt")), 0);
    scratch_write_text(folder, "in/link.xml", "<Resource name='link'><Files><File src='art.txt'/></Files></Resource>");
    assert_contains(TOOL(3, folder, "package", "in", "link.xml", "-o", "b.rmpak")->err, "trusted");
    TOOL(0, folder, "package", "in", "link.xml", "-o", "b.rmpak", "--trusted");

    assert_contains(
        TOOL(3, folder, "package", "in", "link.xml", "--trusted", "--with", "a.rmpak", "-o", "a.rmpak")->err,
        "--force");
    TOOL(0, folder, "package", "in", "link.xml", "--trusted", "--with", "a.rmpak", "-o", "a.rmpak", "--force");
}

static void install_has_options_for_its_limit_and_for_trust(void **state)
{
    scratch_folder *folder = *state;
    scratch_write_text(folder, "in/a.txt", "a");
    scratch_write_text(folder, "in/a.xml", "<Resource name='a'><Files><File src='./a.txt'/></Files></Resource>");
    assert_contains(TOOL(3, folder, "install", "in/a.xml", "-u", "user")->err, "--trusted");
    assert_contains(TOOL(3, folder, "install", "in", "-u", "user", "--max-bytes", "5000")->err, "--max-bytes");
    TOOL(0, folder, "install", "in/a.xml", "-u", "user", "--trusted");
    scratch_write_text(folder, "user/Anonymous/unsorted/a.txt", "edited");
    assert_contains(TOOL(0, folder, "uninstall", "Anonymous/unsorted/a-1.0.xml", "-u", "user")->out, "kept");
}

static void a_zip_is_installed_with_the_encoding_of_its_names(void **state)
{
    scratch_folder *folder = *state;
    zip_builder zip = {0};
    zip_add(&zip, (zip_item){.name = "\x8A\x47.txt", .data = "picture"});
    byte_buffer bytes = zip_finish(&zip);
    scratch_write(folder, "a.zip", bytes.bytes, bytes.size);
    free(bytes.bytes);
    TOOL(0, folder, "install", "a.zip", "-u", "user", "--encoding", "CP932");
    assert_file_is(folder, "user/絵.txt", "picture");
}

static void a_signal_ends_an_install_cleanly(void **state)
{
    scratch_folder *folder = *state;
    rmi_folder_lock lock = {0};
    assert_ok(rmi_folder_take(&lock, scratch_path(folder, "user")));
    /* The install removes this as soon as it has the lock, so it must stay. */
    scratch_write_text(folder, "user/.resmgr/aside-1/0", "");

    /* The warning about this name shows that the tool is running, and so has its handler. It then waits for the lock.
     */
    zip_builder zip = {0};
    zip_add(&zip, (zip_item){.name = "../out.txt", .data = "out"});
    zip_add(&zip, (zip_item){.name = "a.txt", .data = "a"});
    byte_buffer bytes = zip_finish(&zip);
    scratch_write(folder, "a.zip", bytes.bytes, bytes.size);
    free(bytes.bytes);
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    static tool_run run;
    tool_start(&run, folder, (const char *[]){"install", "a.zip", "-u", "user", NULL}, ends[1]);
    close(ends[1]);
    char first;
    assert_int_equal(read(ends[0], &first, 1), 1);
    process_signal(run.process, SIGTERM);
    tool_finish(&run);
    close(ends[0]);

    assert_int_equal(run.code, 130);
    assert_true(scratch_exists(folder, "user/.resmgr/aside-1/0"));
    assert_false(scratch_exists(folder, "user/a.txt"));
    rmi_folder_let_go(&lock);
}

static void a_wrong_command_line_is_explained(void **state)
{
    scratch_folder *folder = *state;
    assert_contains(TOOL(2, folder, "catalog")->err, "needs a folder");
    assert_contains(TOOL(2, folder, "catalog", ".", "--sort", "size")->err, "not \"size\"");
    assert_contains(TOOL(2, folder, "catalog", "--cache", "cache")->err, "--repository");
    assert_contains(TOOL(2, folder, "install", "a.zip")->err, "--user");
    assert_contains(TOOL(3, folder, "create", ".", "--name", "a", "--author", "..")->err, "out of its folder");
    assert_contains(TOOL(3, folder, "uninstall", "a.xml", "--user", ".")->err, "is not installed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRATCH(a_resource_is_created_packaged_installed_listed_and_uninstalled),
        WITH_SCRATCH(a_zip_is_installed_once_what_it_lacks_is_accounted_for),
        WITH_SCRATCH(check_reports_every_missing_dependency),
        WITH_SCRATCH(check_excuses_the_games_own_types_but_not_a_file_of_the_wrong_one),
#if RMI_HAS_SHA256
        WITH_SCRATCH(check_reports_a_wrong_sha256_of_a_file_that_it_cannot_load),
#endif
        WITH_SCRATCH(package_takes_private_files_and_replaces_its_input_only_when_told_to),
        WITH_SCRATCH(install_has_options_for_its_limit_and_for_trust),
        WITH_SCRATCH(a_zip_is_installed_with_the_encoding_of_its_names),
        WITH_SCRATCH(a_signal_ends_an_install_cleanly),
        WITH_SCRATCH(a_wrong_command_line_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
