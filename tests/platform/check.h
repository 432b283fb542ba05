/* What the checks of a platform share. The first check that fails ends the program. */
#ifndef CHECK_H
#define CHECK_H

#include <resmgr/resmgr.h>

#include "base/os/atomic.h"
#include "base/os/file.h"
#include "base/os/thread.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define CHECK(condition) ((condition) ? (void)0 : fail_check(#condition, __FILE__, __LINE__))
#define CHECK_OK(call) CHECK((call) == RM_OK)
#define PATIENCE_US 60000000

#if defined(__EMSCRIPTEN__)
#define HAS_FILE_LOCKS false /* a page has its files to itself, and they die with it */
#else
#define HAS_FILE_LOCKS true
#endif

#define UPDATE_UNTIL(stage, condition)                                                                                 \
    for (uint64_t deadline = rmi_now_us() + PATIENCE_US; !(condition); run_frame(stage))                               \
    (rmi_now_us() < deadline ? (void)0 : fail_check(#condition, __FILE__, __LINE__))

/* Each check gets a new manager, and an empty folder whose name is in no single code page. */
typedef struct stage {
    rm_manager *rm;
    rm_type text;
    uint32_t workers;
    RMI_ATOMIC(int) warnings;
    char folder[128];
    char path[RMI_PATH_SIZE];
} stage;

typedef struct check {
    const char *name;
    void (*run)(stage *s);
    bool possible;
} check;

/* clang-format off */
#define CHECK_THAT(function) {#function, function, true}
#define CHECK_IF(possible, function) {#function, function, possible}
/* clang-format on */

/* Each ends with a zeroed entry. */
extern const check archive_checks[], bank_checks[], codec_checks[], file_checks[], image_checks[], reload_checks[],
    thread_checks[];

_Noreturn void fail_check(const char *condition, const char *file, int line);
void run_frame(stage *s);

/* Of a name in the stage's folder; valid until the next call of this or of the two below. */
const char *path_of(stage *s, const char *name);
/* Both make the folders on the way, and replace the file by renaming. */
void put_bytes(stage *s, const char *name, const void *data, size_t size);
void put_text(stage *s, const char *name, const char *text);
rm_mount mount_folder(stage *s, rm_mount_desc desc);

/* Whether a resource of the type `text` is ready, and is that. */
bool reads(stage *s, rm_handle handle, const char *text);
/* The same for a name, which it acquires and releases. */
bool loads_as(stage *s, const char *name, const char *text);

#endif
