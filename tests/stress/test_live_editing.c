/* Files are rewritten, mods come and go, and threads read, all at once. In the end every resource matches its file. */
#include "watched.h"

#include "base/os/file.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#define LEAVES 12
#define GROUPS 4 /* each a node of three leaves: two dependencies and a side file */
#define READERS 2
#define TEXT_SIZE 128

/* Wine's file calls are so slow that one poll can take 50 ms, which would leave an update one step for all else. */
#define UPDATE_US (ON_WINDOWS ? 200000 : 1000)
#define PAUSE_US (ON_WINDOWS ? 600000 : 60000) /* so that files also fall quiet in mid-storm */
#define RELOADS (ON_WINDOWS ? 15 : 60)         /* to see before the threads are stopped */

typedef struct storm {
    world *w;
    rm_handle leaves[LEAVES], groups[GROUPS];
    atomic_bool stop;
    atomic_uint seeds, faults, reads, remounts;
} storm;

static unsigned pick(unsigned *seed, unsigned count)
{
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 16) % count;
}

static bool write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    /* On Windows this fails for an instant, while the watcher checks whether the file has a writer. */
    for (int tries = 0; ON_WINDOWS && !file && errno == EACCES && tries < 100; tries++) {
        usleep(1000);
        file = fopen(path, "wb");
    }
    bool written = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && written;
}

/* In place, by rename, or by deleting first. Only a mod's file is ever left deleted. */
static void *edit_files(void *argument)
{
    storm *st = argument;
    const char *folders[] = {"assets", "assets", "mod0", "mod1"};
    for (unsigned seed = ++st->seeds, version = 0; !st->stop; version++) {
        char path[1024];
        char temporary[1040];
        char text[TEXT_SIZE];
        unsigned folder = pick(&seed, 4);
        unsigned leaf = pick(&seed, LEAVES);
        unsigned way = pick(&seed, folder < 2 ? 3 : 5);
        (void)snprintf(path, sizeof path, "%s/%s/art/%u", scratch_root(st->w->f->folder), folders[folder], leaf);
        (void)snprintf(temporary, sizeof temporary, "%s~", path);
        (void)snprintf(text, sizeof text, "value %06u", version + 2);
        if (way >= 2)
            (void)rmi_remove_file(path); /* Wine's remove is delayed, and would delete the new file too */
        if (way == 1)
            st->faults += !write_file(temporary, text) || rename(temporary, path) != 0;
        else if (way <= 2)
            st->faults += !write_file(path, text);
        usleep(pick(&seed, 16) ? 300 : PAUSE_US);
    }
    return NULL;
}

static void *change_mounts(void *argument)
{
    storm *st = argument;
    rm_manager *rm = st->w->rm;
    rm_mount mods[2] = {{0}, {0}};
    for (unsigned seed = ++st->seeds; !st->stop; st->remounts++) {
        char path[1024];
        unsigned mod = pick(&seed, 2);
        bool as_one = pick(&seed, 3) == 0;
        rm_mount_desc desc = {.priority = (int)pick(&seed, 4) - 1, .watch = true, .poll = st->w->watching->poll};
        (void)snprintf(path, sizeof path, "%s/mod%u", scratch_root(st->w->f->folder), mod);
        st->faults += as_one && rm_begin_mounts(rm) != RM_OK;
        if (!mods[mod].bits) {
            mods[mod] = rm_mount_dir(rm, path, &desc);
            st->faults += !mods[mod].bits;
        } else if (pick(&seed, 2)) {
            st->faults += rm_set_mount_priority(rm, mods[mod], desc.priority) != RM_OK;
        } else {
            st->faults += rm_unmount(rm, mods[mod]) != RM_OK;
            mods[mod].bits = 0;
        }
        st->faults += as_one && rm_end_mounts(rm) != RM_OK;
        usleep(pick(&seed, 30000));
    }
    return NULL;
}

static bool count_file(const rm_entry *entry, void *count)
{
    *(size_t *)count += entry->name[0] != '\0';
    return true;
}

static void *read_resources(void *argument)
{
    storm *st = argument;
    rm_manager *rm = st->w->rm;
    for (unsigned seed = ++st->seeds; !st->stop; st->reads++) {
        char name[TEXT_SIZE];
        unsigned leaf = pick(&seed, LEAVES);
        (void)snprintf(name, sizeof name, "ART/%u", leaf);
        rm_handle again = rm_acquire_async(rm, st->w->node, name);
        const void *group = NULL;
        rm_pin *pin = rm_pin_data(rm, st->groups[leaf % GROUPS], &group);
        st->faults += again.bits != st->leaves[leaf].bits || !pin || ((const node *)group)->name[0] != 'g';
        rm_unpin(pin);
        st->faults += rm_release(rm, again) != RM_OK;

        size_t count = 0;
        st->faults += rm_list(rm, "group*", count_file, &count) != RM_OK || count != GROUPS;
        rm_stream_close(rm_stream_open(rm, name));
        usleep(500);
    }
    return NULL;
}

static void set_up_files(storm *st)
{
    char name[TEXT_SIZE];
    char text[TEXT_SIZE];
    scratch_make_folder(st->w->f->folder, "mod0/art");
    scratch_make_folder(st->w->f->folder, "mod1/art");
    for (unsigned i = 0; i < LEAVES; i++) {
        (void)snprintf(name, sizeof name, "assets/art/%u", i);
        save_file(st->w, name, "value 1");
        st->leaves[i] = hold_value(st->w, name + strlen("assets/"), 1);
    }
    for (unsigned i = 0; i < GROUPS; i++) {
        (void)snprintf(name, sizeof name, "assets/group%u", i);
        (void)snprintf(text, sizeof text, "hard art/%u; hard art/%u; use; read art/%u", 3 * i, 3 * i + 1, 3 * i + 2);
        save_file(st->w, name, text);
        st->groups[i] = hold_value(st->w, name + strlen("assets/"), 3);
    }
}

/* From the disk: a lookup would show the watcher the file, and so make up for a change that it had missed. */
static void read_winning_files(storm *st, int values[LEAVES])
{
    rm_mount mounts[3];
    size_t count = rm_mounts_of(st->w->rm, "everywhere", mounts, 3);
    for (unsigned leaf = 0; leaf < LEAVES; leaf++) {
        for (size_t i = 0; i < count && values[leaf] == 0; i++) {
            char path[1024];
            size_t length = rm_get_mount_label(st->w->rm, mounts[i], path, sizeof path);
            (void)snprintf(path + length, sizeof path - length, "art/%u", leaf);
            char *text = access(path, F_OK) == 0 ? slurp_file(path, NULL) : NULL;
            values[leaf] = text ? (int)strtol(text + strlen("value "), NULL, 10) : 0;
            free(text);
        }
    }
}

static void every_resource_ends_up_matching_its_file(void **state)
{
    static storm st; /* the threads must not outlive it if an assertion fails */
    world *w = *state;
    st = (storm){.w = w};
    w->quiet = true;
    set_up_files(&st);
    save_file(w, "assets/everywhere", "");
    save_file(w, "mod0/everywhere", "");
    save_file(w, "mod1/everywhere", "");

    void *(*jobs[2 + READERS])(void *) = {edit_files, change_mounts, read_resources, read_resources};
    pthread_t threads[2 + READERS];
    for (size_t i = 0; i < 2 + READERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, jobs[i], &st), 0);
    WAIT_UNTIL(rm_update(w->rm, UPDATE_US) == RM_OK && rm_get_stats(w->rm, w->node).reloads >= RELOADS &&
               st.remounts >= 30 && st.reads > 100);
    st.stop = true;
    for (size_t i = 0; i < 2 + READERS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(st.faults, 0);

    int values[LEAVES] = {0};
    read_winning_files(&st, values);
    for (size_t i = 0; i < LEAVES; i++)
        AWAIT_VALUE(w, st.leaves[i], values[i]);
    for (size_t i = 0; i < GROUPS; i++)
        AWAIT_VALUE(w, st.groups[i], values[3 * i] + values[3 * i + 1] + values[3 * i + 2]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_EACH_WATCHER(every_resource_ends_up_matching_its_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
