/* Comparing the folder out/ with what it was, and with what it is to become. */
#include "replacing.h"

#include <ftw.h>
#include <sys/stat.h>

#define MOST_FILES 16

typedef struct file {
    char path[96];
    char *data;
    size_t size;
} file;

typedef struct tree {
    file files[MOST_FILES];
    size_t count;
} tree;

static tree old, new, now;
static const chapter *learnt; /* whose states old and new are */

static int add_to_now(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)position;
    if (kind != FTW_F)
        return 0;
    assert_true(now.count < MOST_FILES);
    file *added = &now.files[now.count++];
    (void)snprintf(added->path, sizeof added->path, "%s", path);
    added->data = slurp_file(path, &added->size);
    return 0;
}

static void forget(tree *state)
{
    while (state->count > 0)
        free(state->files[--state->count].data);
}

static void look(void)
{
    forget(&now);
    assert_int_equal(nftw("out", add_to_now, 16, FTW_PHYS), 0);
}

static void learn(tree *state)
{
    look();
    forget(state);
    *state = now;
    now.count = 0;
}

static const file *find(const tree *state, const char *path)
{
    for (size_t i = 0; i < state->count; i++)
        if (strcmp(state->files[i].path, path) == 0)
            return &state->files[i];
    return NULL;
}

static bool is_as_in(const tree *state, const char *path)
{
    const file *a = find(&now, path), *b = find(state, path);
    return a && b ? a->size == b->size && memcmp(a->data, b->data, a->size) == 0 : a == b;
}

/* The first path of either state that comes after this one; NULL if there is none. */
static const char *path_after(const char *earlier)
{
    const char *next = NULL;
    for (size_t i = 0; i < old.count + new.count; i++) {
        const char *path = i < old.count ? old.files[i].path : new.files[i - old.count].path;
        if (strcmp(path, earlier) > 0 && (!next || strcmp(path, next) < 0))
            next = path;
    }
    return next;
}

/* The letters of replacement.stages. */
static const char *progress(void)
{
    static char letters[2 * MOST_FILES + 1];
    size_t count = 0;
    for (const char *path = ""; (path = path_after(path)) != NULL;) {
        bool is_old = is_as_in(&old, path), is_new = is_as_in(&new, path);
        if (!is_old && !is_new)
            fail_msg("%s is neither the old file nor the new one", path);
        letters[count++] = (char)(is_old && is_new ? '=' : is_old ? 'o' : 'n');
    }
    letters[count] = '\0';
    return letters;
}

static const char *find_leftover(void)
{
    for (size_t i = 0; i < now.count; i++)
        if (!find(&old, now.files[i].path) && !find(&new, now.files[i].path))
            return now.files[i].path;
    return NULL;
}

static bool assert_known(const rm_entry *entry, void *user)
{
    (void)user;
    if (!find(&old, entry->name) && !find(&new, entry->name))
        fail_msg("a mount shows %s", entry->name);
    return true;
}

static void assert_leftovers_are_hidden(void)
{
    rm_manager *rm = rm_create(NULL);
    assert_true(rm_mount_dir(rm, "out", &(rm_mount_desc){.at = "out"}).bits);
    assert_ok(rm_list(rm, NULL, assert_known, NULL));
    rm_destroy(rm);
}

static void judge_interruption(const stage *s, replacement how)
{
    look();
    const char *letters = progress();
    bool could_tidy = s->fault.kind == NO_MEMORY || (s->fault.kind != KILL && !s->fault.lasts);
    if (how.stages)
        assert_contains(how.stages, letters);
    if (how.stages ? how.undoes && could_tidy : s->fault.kind != KILL)
        assert_null(strchr(letters, 'n'));
    if (find_leftover() && (could_tidy || s->fault.kind == FULL_DISK))
        fail_msg("a failure left %s behind", find_leftover());
    if (find_leftover())
        assert_leftovers_are_hidden();
}

static void restore(stage *s)
{
    scratch_remove(s->disk, "out");
    scratch_make_folder(s->disk, "out");
    for (size_t i = 0; i < old.count; i++)
        scratch_write(s->disk, old.files[i].path, old.files[i].data, old.files[i].size);
}

void assert_old_or_new(stage *s, replacement how)
{
    if (learnt != s->chapter) {
        learn(&old);
        assert_ok(how.write(s));
        learn(&new);
        learnt = s->chapter;
    }
    restore(s);
    let_faults_in(s);
    AFTER_EACH_FAILURE(s, how.write(s))
    judge_interruption(s, how);
    look();
    assert_null(strchr(progress(), 'o'));
    assert_non_null(strchr(progress(), 'n'));
    /* A step can succeed although it was kept from tidying up. */
    if (find_leftover() && (s->failures > 0 || s->fault.kind != BAD_SYSTEM))
        fail_msg("%s is still there", find_leftover());
    if (find_leftover())
        assert_leftovers_are_hidden();
}
