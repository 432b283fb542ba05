/* Toy cookers, and a project of sources in in/, rules in rules.ini and a cache in cache/. */
#ifndef TESTS_COOKERS_H
#define TESTS_COOKERS_H

#include "packs.h"

#include <stdatomic.h>

typedef struct project {
    fixture *f;
    rm_cooker_desc cookers[3];
    rm_pack_desc desc;
    atomic_int runs;
    atomic_bool ran_on_main;
    pthread_t main_thread;
    char reasons[1024];
} project;

/* "splice" gives the setting "prefix" and then the file, with each <NAME> replaced by that file, or by "?" if it is
 * missing, and each @ by the file's own name. A ! fails it. The setting "format" names its format. */
static inline rm_result splice_into(rm_cook *cook, const char *text, int depth, char *out, size_t capacity)
{
    for (; *text; text++) {
        size_t length = strlen(out);
        char name[64];
        rm_bytes included;
        if (*text == '!')
            return rm_fail(RM_ERR_CORRUPT, "it is burnt");
        if (depth < 3 && sscanf(text, "<%63[^>]>", name) == 1) {
            rm_result result = rm_cook_read(cook, name, &included);
            if (result == RM_OK || result == RM_ERR_NOT_FOUND)
                result = splice_into(cook, result == RM_OK ? included.data : "?", depth + 1, out, capacity);
            if (result != RM_OK)
                return result;
            text += strlen(name) + 1;
        } else {
            snprintf(out + length, capacity - length, "%.*s", *text == '@' ? 64 : 1,
                     *text == '@' ? rm_cook_name(cook) : text);
        }
    }
    return RM_OK;
}

static inline void count_run(project *p)
{
    p->runs++;
    if (pthread_equal(pthread_self(), p->main_thread))
        p->ran_on_main = true;
}

static inline rm_result cook_splice(rm_cook *cook, void *user)
{
    count_run(user);
    char out[2048];
    const char *prefix = rm_cook_setting(cook, "prefix");
    snprintf(out, sizeof out, "%s", prefix ? prefix : "");
    rm_result result = splice_into(cook, rm_cook_bytes(cook).data, 0, out, sizeof out);
    return result == RM_OK ? rm_cook_emit(cook, NULL, rm_cook_setting(cook, "format"), (rm_bytes){out, strlen(out)})
                           : result;
}

/* "split" emits a plain file for each "NAME=TEXT;" in its source, and nothing under the source's own name. */
static inline rm_result cook_split(rm_cook *cook, void *user)
{
    count_run(user);
    char name[64], text[64];
    int used;
    for (const char *next = rm_cook_bytes(cook).data; sscanf(next, "%63[^=]=%63[^;];%n", name, text, &used) == 2;
         next += used)
        (void)rm_cook_emit(cook, name, NULL, (rm_bytes){text, strlen(text)});
    return RM_OK;
}

static inline void note_reason(const char *name, const char *cooker, const char *reason, void *user)
{
    char *reasons = ((project *)((fixture *)user)->user)->reasons;
    snprintf(reasons + strlen(reasons), 1024 - strlen(reasons), "%s (%s): %s\n", name, cooker, reason);
}

static inline void set_rules(project *p, const char *rules)
{
    scratch_write_text(p->f->folder, "rules.ini", rules);
}

static inline void put(project *p, const char *name, const char *text)
{
    char path[128];
    snprintf(path, sizeof path, "in/%s", name);
    scratch_write_text(p->f->folder, path, text);
}

static inline void open_project(project *p, fixture *f, const char *rules)
{
    *p = (project){.f = f, .main_thread = pthread_self()};
    f->user = p;
    p->cookers[0] = (rm_cooker_desc){"splice", 1, cook_splice, p};
    p->cookers[1] = (rm_cooker_desc){"split", 1, cook_split, p, ""};
    p->cookers[2] = (rm_cooker_desc){"strict", 1, cook_splice, p, "prefix=small|large;format"};
    p->desc = (rm_pack_desc){.folder = scratch_make_folder(f->folder, "in"),
                             .threads = 1,
                             .log = log_capture_write,
                             .user = f,
                             .allocator = rm_get_allocator(f->rm),
                             .cook = {.rules = scratch_path(f->folder, "rules.ini"),
                                      .cache = scratch_path(f->folder, "cache"),
                                      .cookers = p->cookers,
                                      .cooker_count = COUNT_OF(p->cookers)},
                             .on_cooked = note_reason};
    set_rules(p, rules);
}

/* Writes out.rmpak. Afterwards p->runs and p->reasons are those of this build. */
static inline rm_pack_progress build(project *p)
{
    p->runs = 0;
    p->reasons[0] = '\0';
    rm_pack_progress totals;
    write_pack(p->f, p->desc, &totals);
    return totals;
}

static inline void assert_packed(project *p, const char *name, const char *text)
{
    rm_mount mount = must_mount(rm_mount_pack(p->f->rm, scratch_path(p->f->folder, "out.rmpak"), NULL));
    assert_streams_as(p->f->rm, name, text);
    assert_ok(rm_unmount(p->f->rm, mount));
}

static inline void assert_build_fails(project *p, rm_result result, const char *part, const char *other_part)
{
    assert_result(rm_pack_build(scratch_path(p->f->folder, "out.rmpak"), &p->desc, NULL), result);
    assert_contains(rm_last_message(), part);
    assert_contains(rm_last_message(), other_part);
}

#endif
