/* Tracing: where the time and the memory of loading go.
 *
 *     rm_trace_start(rm, 0);
 *     load_the_level(rm);
 *     rm_trace_save(rm, "trace.json"); // for Perfetto, or for `resmgr report`
 *
 * A trace has each load's spans by thread, its outcome, the waits, the evictions, and memory against the budgets. It is
 * off by default. Recording allocates nothing.
 */
#ifndef RESMGR_TRACE_H
#define RESMGR_TRACE_H

#include <resmgr/serial.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Starts to record into a new buffer of that many bytes, in place of any earlier trace; 0 is 16 MiB. Once the buffer is
 * full, each event pushes the oldest out. The manager frees it.
 * Fails: RM_ERR_ARGUMENT for less than 16 KiB.
 * Thread: any. */
RM_API rm_result rm_trace_start(rm_manager *rm, size_t bytes);

/* Each stops recording. rm_trace_stop keeps the trace to be saved, and rm_trace_discard frees it.
 * Fails: only in the usual ways.
 * Thread: any. */
RM_API rm_result rm_trace_stop(rm_manager *rm);
RM_API rm_result rm_trace_discard(rm_manager *rm);

/* Saves the trace so far in the Chrome trace format, to a path on disk, and leaves it as it is.
 * Fails: RM_ERR_NOT_FOUND if there is no trace or no such folder, or RM_ERR_IO. An older file at the path stays whole.
 * Thread: any. */
RM_API rm_result rm_trace_save(rm_manager *rm, const char *path);

/* rm_trace_save that appends to a writer, with no NUL.
 * Fails: RM_ERR_NOT_FOUND if there is no trace, or like rm_writer_status.
 * Thread: any. */
RM_API rm_result rm_trace_write(rm_manager *rm, rm_writer *writer);

/* A stretch of one load's work on one thread. Its strings last until the zone ends. */
typedef struct rm_zone {
    const char *step; /* "open", "read", "decode" or "finalize": a static string */
    const char *type; /* the type's name, which lives as long as the manager */
    const char *name;
} rm_zone;

/* Both run on the thread that does the work, with no lock held, and may not call the library. Zones nest: a side file
 * is read inside a decode. What begin returns is handed to end. */
typedef struct rm_zone_hooks {
    uint64_t (*begin)(const rm_zone *zone, void *user);
    void (*end)(uint64_t token, void *user);
    void *user;
} rm_zone_hooks;

/* Reports zones to the host's own profiler, with or without a trace; NULL stops that. A zone that has begun still ends
 * through the hooks that began it, so their user must outlast it.
 * Fails: RM_ERR_ARGUMENT for one hook without the other.
 * Thread: any. */
RM_API rm_result rm_set_zone_hooks(rm_manager *rm, const rm_zone_hooks *hooks);

#ifdef __cplusplus
}
#endif
#endif
