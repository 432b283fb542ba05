/* Faults, full disks and kills while downloading. The server has a process of its own, which they don't reach. */
#include "stage.h"
#include "web_server.h"

#include <glob.h>
#include <sys/wait.h>
#include <unistd.h>

static char url[64], old[20000], new[20000]; /* each comes in two pieces */
static char part[128];                       /* the path of a download that was cut off */

/* ---- The server ---- */

static pid_t server;
static int lifeline; /* the server ends when this is closed */

static void start_server(stage *s)
{
    int to_server[2] = {-1, -1}, from_server[2] = {-1, -1};
    assert_true(pipe(to_server) == 0 && pipe(from_server) == 0);
    const char *folder = scratch_make_folder(s->disk, "www");
    server = fork();
    if (server == 0) {
        close(to_server[1]);
        web_server *running = web_server_start(folder);
        (void)snprintf(url, sizeof url, "%s", web_server_url(running));
        bool failed = write(from_server[1], url, sizeof url) < 0 || read(to_server[0], url, 1) < 0;
        web_server_destroy(running);
        _exit(failed);
    }
    close(to_server[0]);
    close(from_server[1]);
    assert_int_equal(read(from_server[0], url, sizeof url), sizeof url);
    close(from_server[0]);
    lifeline = to_server[1];
}

static int stop_server(void **state)
{
    (void)state;
    if (server > 0 && close(lifeline) == 0)
        waitpid(server, NULL, 0);
    server = 0;
    return 0;
}

/* ---- The client ---- */

static rm_mount mount_site(stage *s, bool offline)
{
    rm_repository_desc desc = {url,
                               "cache",
                               .proxy = "",
                               .retry_ms = 1,
                               .timeout_ms = PATIENCE_SECONDS * 1000,
                               .patience_ms = PATIENCE_SECONDS * 1000,
                               .offline = offline};
    return rm_mount_repository(s->rm, &desc);
}

static void publish(stage *s, const char *text, bool indexed)
{
    scratch_write_text(s->disk, "www/a.txt", text);
    if (indexed)
        assert_ok(rm_publish("www", "www", NULL));
}

static void open_site(stage *s, bool indexed)
{
    memset(old, 'o', sizeof old - 1);
    memset(new, 'n', sizeof new - 1);
    stop_server(NULL);
    start_server(s);
    publish(s, old, indexed);
    scratch_make_folder(s->disk, "cache");
}

static void open_indexed_site(stage *s)
{
    open_site(s, true);
}

static bool add_if_cached(const rm_repository_file *file, void *names)
{
    return !file->cached || add_name(names, file->path);
}

static size_t count_files(const char *pattern)
{
    glob_t found = {0};
    (void)glob(pattern, 0, NULL, &found);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

static void a_file_is_downloaded(stage *s)
{
    scratch_make_folder(s->disk, "cache");
    scratch_remove(s->disk, "cache");
    open_manager(s, NULL);
    let_faults_in(s);
    rm_mount mount = {0};
    MAKE(s, (mount = mount_site(s, false)).bits);
    STEP(s, rm_refresh_repository(s->rm, mount, RM_FOREVER));
    assert_string_equal(text_of(s, must_load(s, "text", "a.txt")), old);
    name_list names;
    STEP(s, list_names(s, NULL, &names));
    assert_string_equal(names.chars, "a.txt ");
}

/* ---- A cache that has the old version ---- */

/* Mounts the site for as long as it takes to load the file, and tells its first letter. */
static rm_result fetch(stage *s, bool offline, char *letter)
{
    rm_mount mount = mount_site(s, offline);
    if (!mount.bits)
        return rm_last_result();
    rm_handle handle = {0};
    rm_result result = offline ? RM_OK : rm_refresh_repository(s->rm, mount, RM_FOREVER);
    if (result == RM_OK)
        result = settle(s, handle = rm_acquire(s->rm, rm_find_type(s->rm, "text"), "a.txt"));
    char message[1024];
    (void)snprintf(message, sizeof message, "%s", rm_last_message());
    if (result == RM_OK) {
        const char *text = text_of(s, handle);
        *letter = (char)(strcmp(text, old) == 0 || strcmp(text, new) == 0 ? *text : '?');
        rm_release(s->rm, handle);
    }
    rm_collect(s->rm);
    rm_unmount(s->rm, mount);
    return result == RM_OK ? RM_OK : rm_fail(result, "%s", message);
}

static void fill_cache(stage *s, bool indexed)
{
    char letter;
    open_site(s, indexed);
    open_manager(s, NULL);
    assert_ok(fetch(s, false, &letter));
    assert_int_equal(rename("cache", "old-cache"), 0);
    publish(s, new, indexed);
}

static void fill_from_indexed_site(stage *s)
{
    fill_cache(s, true);
}

static void fill_from_plain_site(stage *s)
{
    fill_cache(s, false);
}

/* The cache never writes to a file that is in place, so links serve as copies. */
static void restore_cache(stage *s)
{
    scratch_make_folder(s->disk, "cache");
    scratch_remove(s->disk, "cache");
    scratch_make_folder(s->disk, "cache");
    glob_t found;
    assert_int_equal(glob("old-cache/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        assert_int_equal(link(found.gl_pathv[i], found.gl_pathv[i] + strlen("old-")), 0);
    globfree(&found);
    open_manager(s, NULL);
}

/* The old version is withheld once an index has come that contradicts it. */
static void assert_cache_serves_old_or_new(stage *s)
{
    char letter = 'o';
    rm_result result = fetch(s, true, &letter);
    if (result != RM_OK && count_files("www/resmgr-index.txt") > 0)
        assert_contains(rm_last_message(), "not in the cache");
    else
        assert_ok(result);
    assert_true(letter == 'o' || letter == 'n');
}

/* Where the new version can't be had, the old one may be served. */
static void replace_cached_file(stage *s)
{
    restore_cache(s);
    let_faults_in(s);
    char letter = 'n';
    AFTER_EACH_FAILURE(s, fetch(s, false, &letter))
    assert_cache_serves_old_or_new(s);
    injector_disarm();
    if (letter != 'n' && injector_victim() && count_files("www/resmgr-index.txt") == 0) {
        assert_int_equal(letter, 'o');
        assert_cache_serves_old_or_new(s);
        assert_ok(fetch(s, false, &letter));
    }
    assert_int_equal(letter, 'n');
    if (s->fault.kind != BAD_SYSTEM)
        assert_int_equal(count_files("cache/*.rmpart"), 0);
}

static void a_cached_file_is_replaced_as_the_index_says(stage *s)
{
    replace_cached_file(s);
}

static void a_cached_file_is_replaced_with_no_index(stage *s)
{
    replace_cached_file(s);
}

/* Turns the cache into that of a download which was cut off. */
static void keep_half_of_a_download(stage *s)
{
    fill_cache(s, true);
    publish(s, old, true);
    glob_t found;
    assert_int_equal(glob("old-cache/*.rmdata", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        const char *stem = found.gl_pathv[i] + strlen("old-");
        char *text = slurp_file(found.gl_pathv[i], NULL);
        if (strcmp(text, old) == 0)
            (void)snprintf(part, sizeof part, "%.*s.rmpart", (int)strcspn(stem, "."), stem);
        free(text);
    }
    globfree(&found);
    scratch_make_folder(s->disk, "cache");
}

static void a_download_is_resumed(stage *s)
{
    scratch_remove(s->disk, "cache");
    scratch_write(s->disk, part, old, sizeof old / 2);
    open_manager(s, NULL);
    rm_mount mount = mount_site(s, false);
    assert_ok(rm_refresh_repository(s->rm, mount, RM_FOREVER));
    let_faults_in(s);
    assert_string_equal(text_of(s, must_load(s, "text", "a.txt")), old);
    assert_int_not_equal(access(part, F_OK), 0);
}

/* A fault in reading is no reason to drop the only copy. */
static void the_cache_serves_offline_and_is_emptied(stage *s)
{
    restore_cache(s);
    let_faults_in(s);
    rm_mount mount = {0};
    MAKE(s, (mount = mount_site(s, true)).bits);
    assert_streams(s, "a.txt", old, strlen(old));
    name_list names = {""};
    STEP(s, rm_list_repository(s->rm, mount, add_if_cached, &names));
    if (s->fault.kind != BAD_SYSTEM) /* a copy that can't be examined doesn't count as cached */
        assert_string_equal(names.chars, "a.txt ");
    STEP(s, rm_empty_download_cache("cache", NULL));
    assert_int_equal(count_files("cache/*"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CHAPTER(open_indexed_site, a_file_is_downloaded),
        WRITING_CHAPTER(fill_from_indexed_site, a_cached_file_is_replaced_as_the_index_says),
        WRITING_CHAPTER(fill_from_plain_site, a_cached_file_is_replaced_with_no_index),
        CHAPTER(keep_half_of_a_download, a_download_is_resumed),
        CHAPTER(fill_from_indexed_site, the_cache_serves_offline_and_is_emptied),
    };
    return cmocka_run_group_tests(tests, NULL, stop_server);
}
