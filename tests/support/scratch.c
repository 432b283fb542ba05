/* Files for tests: temporary folders, and the public corpus. */
#include "support.h"

#include "base/os/file.h"

#include <errno.h>

enum { PATH_SIZE = 4096 };

typedef struct kept_path {
    struct kept_path *next;
    char text[];
} kept_path;

struct scratch_folder {
    scratch_folder *next;
    kept_path *paths;
    pid_t owner; /* a forked child must not remove its parent's files */
    char root[PATH_SIZE];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* guards live_folders and each folder's paths */
static scratch_folder *live_folders;

static bool remove_tree(const char *path);

static bool remove_entry(const char *name, rmi_file_kind kind, void *folder)
{
    (void)kind;
    char path[RMI_PATH_SIZE];
    return rmi_join_path(path, folder, name) == RM_OK && remove_tree(path);
}

static bool remove_tree(const char *path)
{
    return rmi_remove_file(path) == RM_OK ||
           (rmi_list_folder(path, remove_entry, (void *)path) == RM_OK && rmi_remove_empty_folder(path) == RM_OK);
}

static void remove_live_folders(void)
{
    while (live_folders)
        scratch_destroy(live_folders);
}

static void clean_up_at_exit(void)
{
    atexit(remove_live_folders);
}

scratch_folder *scratch_create(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, clean_up_at_exit);

    scratch_folder *folder = calloc(1, sizeof *folder);
    assert_non_null(folder);
    make_temporary_folder(folder->root, sizeof folder->root);
    folder->owner = getpid();

    pthread_mutex_lock(&mutex);
    folder->next = live_folders;
    live_folders = folder;
    pthread_mutex_unlock(&mutex);
    return folder;
}

void scratch_destroy(scratch_folder *folder)
{
    pthread_mutex_lock(&mutex);
    scratch_folder **link = &live_folders;
    while (*link != folder)
        link = &(*link)->next;
    *link = folder->next;
    pthread_mutex_unlock(&mutex);

    if (folder->owner == getpid())
        remove_tree(folder->root);
    while (folder->paths) {
        kept_path *path = folder->paths;
        folder->paths = path->next;
        free(path);
    }
    free(folder);
}

const char *scratch_root(const scratch_folder *folder)
{
    return folder->root;
}

static char *keep_path(scratch_folder *folder, const char *name)
{
    size_t size = strlen(folder->root) + strlen(name) + 2;
    kept_path *path = malloc(sizeof *path + size);
    assert_non_null(path);
    snprintf(path->text, size, "%s/%s", folder->root, name);

    pthread_mutex_lock(&mutex);
    path->next = folder->paths;
    folder->paths = path;
    pthread_mutex_unlock(&mutex);
    return path->text;
}

const char *scratch_path(scratch_folder *folder, const char *name)
{
    return keep_path(folder, name);
}

static void make_folder(const char *path)
{
    if (mkdir(path, 0777) != 0 && errno != EEXIST)
        fail_msg("cannot make %s: %s", path, strerror(errno));
}

static const char *make_folders_above(scratch_folder *folder, const char *name)
{
    char *path = keep_path(folder, name);
    for (char *slash = strchr(path + strlen(folder->root) + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        make_folder(path);
        *slash = '/';
    }
    return path;
}

const char *scratch_make_folder(scratch_folder *folder, const char *name)
{
    const char *path = make_folders_above(folder, name);
    make_folder(path);
    return path;
}

const char *scratch_write(scratch_folder *folder, const char *name, const void *data, size_t size)
{
    const char *path = make_folders_above(folder, name);
    FILE *file = fopen(path, "wb");
    if (!file)
        fail_msg("cannot write %s: %s", path, strerror(errno));
    if (size > 0)
        assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

const char *scratch_write_text(scratch_folder *folder, const char *name, const char *text)
{
    return scratch_write(folder, name, text, strlen(text));
}

void scratch_remove(scratch_folder *folder, const char *name)
{
    const char *path = scratch_path(folder, name);
    /* Under Wine, a folder that a watcher has open would keep its name. */
    char aside[PATH_SIZE + 32];
    rmi_file_status status;
    (void)snprintf(aside, sizeof aside, "%s-%p", folder->root, (const void *)path);
    if (ON_WINDOWS && rmi_path_status(path, false, &status) == RM_OK && status.kind == RMI_FILE_FOLDER &&
        rename(path, aside) == 0)
        path = aside;
    if (!remove_tree(path))
        fail_msg("cannot remove %s: %s", name, rm_last_message());
}

bool scratch_exists(scratch_folder *folder, const char *name)
{
    return access(scratch_path(folder, name), F_OK) == 0;
}

void assert_file_is(scratch_folder *folder, const char *name, const char *text)
{
    char *bytes = slurp_file(scratch_path(folder, name), NULL);
    assert_string_equal(bytes, text);
    free(bytes);
}

static bool count_entry(const char *name, rmi_file_kind kind, void *count)
{
    (void)name;
    (void)kind;
    ++*(size_t *)count;
    return true;
}

size_t count_entries(const char *path)
{
    size_t count = 0;
    assert_ok(rmi_list_folder(path, count_entry, &count));
    return count;
}

int scratch_setup(void **state)
{
    *state = scratch_create();
    return 0;
}

int scratch_teardown(void **state)
{
    scratch_destroy(*state);
    return 0;
}

char *slurp_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        fail_msg("cannot read %s: %s", path, strerror(errno));
    struct stat status;
    assert_int_equal(fstat(fileno(file), &status), 0);
    size_t length = (size_t)status.st_size;
    char *data = malloc(length + 1);
    assert_non_null(data);
    assert_int_equal(fread(data, 1, length, file), length);
    fclose(file);
    data[length] = '\0';
    if (size)
        *size = length;
    return data;
}

const char *corpus_path(const char *name)
{
    static char paths[8][PATH_SIZE];
    static unsigned calls;

    const char *root = getenv("RESMGR_CORPUS");
    if (!root || !*root)
        skip_because("RESMGR_CORPUS is not set");
    char *path = paths[calls++ % 8];
    snprintf(path, PATH_SIZE, "%s/%s", root, name);
    return path;
}
