/* Many nodes without their files: a source that makes up each file's commands from its name.
 *
 * A name is a word and a number, such as "link7". The test gives a function that writes the commands for those. */
#ifndef CROWD_H
#define CROWD_H

#include "manager/manager.h"
#include "nodes.h"

#define COMMANDS_SIZE 128

typedef void script(const char *word, int number, char commands[COMMANDS_SIZE]);

#define SAY(...) ((void)snprintf(commands, COMMANDS_SIZE, __VA_ARGS__))

/* The next seven calls leave it alone. */
static inline const char *numbered(const char *word, int number, const char *suffix)
{
    static char names[8][32];
    static unsigned turn;
    char *name = names[turn++ % 8];
    (void)snprintf(name, sizeof names[0], "%s%d%s", word, number, suffix);
    return name;
}

static inline size_t write_commands(script *const *write, const char *name, char commands[COMMANDS_SIZE])
{
    char word[32] = "";
    size_t letters = strcspn(name, "0123456789");
    memcpy(word, name, letters < sizeof word ? letters : sizeof word - 1);
    commands[0] = '\0';
    (*write)(word, (int)strtol(name + letters, NULL, 10), commands);
    return strlen(commands);
}

static inline rm_result crowd_find(const char *name, rm_file_info *info, void *user)
{
    char commands[COMMANDS_SIZE];
    info->size = write_commands(user, name, commands);
    return RM_OK;
}

static inline rm_result crowd_open(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    *file = malloc(COMMANDS_SIZE);
    if (!*file)
        return RM_ERR_NO_MEMORY;
    info->size = write_commands(user, request->name, *file);
    return RM_OK;
}

static inline rm_result crowd_read(void *file, uint64_t offset, void *buffer, size_t size, void *user)
{
    (void)user;
    memcpy(buffer, (char *)file + offset, size);
    return RM_OK;
}

static inline void crowd_close(void *file, void *user)
{
    (void)user;
    free(file);
}

static inline rm_result crowd_list(const char *folder, bool (*visit)(const char *, uint64_t, void *), void *context,
                                   void *user)
{
    (void)folder, (void)visit, (void)context, (void)user;
    return RM_OK;
}

static inline world *with_crowd(void **state, script *write)
{
    static script *kept;
    kept = write;
    world *w = *state;
    w->quiet = true;
    rm_source_desc source = {.label = "crowd",
                             .find = crowd_find,
                             .open = crowd_open,
                             .read = crowd_read,
                             .close = crowd_close,
                             .list = crowd_list,
                             .user = (void *)&kept};
    assert_int_not_equal(rm_mount_source(w->rm, &source, NULL).bits, 0);
    return w;
}

static inline size_t resident(world *w, rm_type type)
{
    return rm_get_stats(w->rm, type).resident;
}

/* The resources and edges that the store has worked on so far, for a world with no workers. */
static inline uint64_t work_done(const world *w)
{
    return w->rm->store.work_done;
}

/* More than the slices of one short update add up to, and far less than any test's crowd. */
#define BOUNDED_WORK 5000

#define assert_work_at_most(w, most, call)                                                                             \
    do {                                                                                                               \
        uint64_t before_ = work_done(w);                                                                               \
        (void)(call);                                                                                                  \
        assert_in_range(work_done(w) - before_, 0, most);                                                              \
    } while (0)

/* An update with no time to spare, which takes a single step. */
static inline void short_update(world *w)
{
    size_t count = w->rm->store.resource_count;
    assert_work_at_most(w, BOUNDED_WORK, rm_update(w->rm, 0));
    assert_true(w->rm->store.resource_count + BOUNDED_WORK > count);
}

#define SHORT_UPDATES_UNTIL(w, condition)                                                                              \
    for (int updates_ = 0; !(condition); short_update(w))                                                              \
    assert_in_range(updates_++, 0, 1000000)

#endif
