/* A scenario in short chapters, each of which is played once for every call in it that can fail, with that call
 * failing.
 *
 *     static void a_text_loads(stage *s)
 *     {
 *         open_manager(s, "assets");
 *         let_faults_in(s);
 *         MAKE(s, rm_register_text(s->rm));
 *         assert_string_equal(text_of(s, must_load(s, "text", "a.txt")), "alpha");
 *     }
 *
 *     const struct CMUnitTest tests[] = {CHAPTER(write_assets, a_text_loads)};
 *
 * A step may fail only once a fault has struck, and its error must name that cause. The fault is then taken away, and
 * the same step must succeed on the same manager. So the assertions between the steps hold in every play. After each,
 * no memory, reference, descriptor or mapping may be left.
 *
 * The working folder is a scratch folder, which lasts for all the plays of a chapter. RESMGR_LONG_TESTS asks for the
 * full sweep in every build, and with workers too. */
#ifndef TESTS_FAULTS_STAGE_H
#define TESTS_FAULTS_STAGE_H

#include "injector.h"
#include "support.h"

typedef struct stage {
    scratch_folder *disk;
    rm_allocator allocator;
    uint32_t workers;
    rm_manager *rm;
    fault fault;

    /* The rest is stage.c's. */
    const struct chapter *chapter;
    counting_allocator memory;
    rm_handle held[32];
    size_t held_count;
    unsigned failures; /* of the step under way */
    test_wait retrying;
    bool playing, armed, is_child, killed;
    pthread_mutex_t mutex; /* guards the warnings */
    char warnings[4096];
} stage;

typedef struct chapter {
    void (*prepare)(stage *s); /* once, with no faults; may be NULL */
    void (*play)(stage *s);
    bool writes; /* it is one step that changes the disk, and so meets kills too */
} chapter;

int stage_setup(void **state);
int stage_teardown(void **state);
void sweep_chapter(void **state);

/* clang-format off */
#define CHAPTER_CASE(name, ...) {name, sweep_chapter, stage_setup, stage_teardown, &(chapter){__VA_ARGS__}}
/* clang-format on */
#define CHAPTER(prepare, play) CHAPTER_CASE(#play, prepare, play, false)
#define WRITING_CHAPTER(prepare, play) CHAPTER_CASE(#play, prepare, play, true)

/* ---- Steps ---- */

/* Faults strike the steps from here on, and the manager's end. What comes before is another chapter's matter. */
void let_faults_in(stage *s);

/* Runs a call that gives an rm_result until it succeeds, and the statement that follows after each failure or kill. */
#define AFTER_EACH_FAILURE(s, call)                                                                                    \
    for ((s)->failures = 0; step_failed(s, step_starts(s) ? (call) : RM_OK, #call, __FILE__, __LINE__);)
#define STEP(s, call) AFTER_EACH_FAILURE(s, call) continue
/* The same for a call that gives zero when it fails. */
#define MAKE(s, call) STEP(s, (call) ? RM_OK : rm_last_result())

bool step_starts(stage *s);
bool step_failed(stage *s, rm_result result, const char *call, const char *file, int line);

/* ---- Steps that many chapters take ---- */

/* Makes s->rm, with the ready-made types "blob" and "text", and mounts a folder unless that is NULL. */
void open_manager(stage *s, const char *folder);
/* Releases what the stage holds, and destroys s->rm. Each play ends with it. */
void close_manager(stage *s);
/* The stage releases these references. */
rm_handle stage_hold(stage *s, rm_handle handle);
rm_handle must_load(stage *s, const char *type, const char *name);
rm_handle must_load_ex(stage *s, rm_request request);
/* The status of a new reference once it has settled. A failure is released, and becomes the last error. */
rm_result settle(stage *s, rm_handle handle);
/* Reads a file as a stream, with a seek, and compares it. */
void assert_streams(stage *s, const char *name, const void *data, size_t size);
/* Updates until a resource whose data starts with a string pointer shows this text. Its reload may fail, if that is
 * told in its message or the log; rm_reload_type must then mend it. */
void await_text(stage *s, rm_handle handle, const char *text);

/* ---- Looking ---- */

const char *text_of(stage *s, rm_handle handle);
/* The first warning of this play that has these words, as the last error; RM_OK if there is none. It is given once. */
rm_result take_warning(stage *s, const char *words);

/* Names with a blank after each. */
typedef struct name_list {
    char chars[1024];
} name_list;

bool add_name(name_list *names, const char *name);
rm_result list_names(stage *s, const char *glob, name_list *names);

#endif
