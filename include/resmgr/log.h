/* Built-in log sinks: the console, a text file or an HTML page.
 *
 *     rm_log_sink *sink = rm_log_sink_create(&(rm_log_sink_desc){.kind = RM_LOG_SINK_HTML, .path = "log.html"});
 *     rm_manager *rm = rm_create(&(rm_config){.log = rm_log_to_sink, .user = sink});
 *     // the game runs
 *     rm_destroy(rm);
 *     rm_log_sink_destroy(sink);
 *
 * All the callbacks of rm_config share its user pointer. If the others need it, keep the sink in what it points to,
 * and pass each line on:
 *
 *     static void log_line(rm_log_level level, const char *message, void *user)
 *     {
 *         rm_log_to_sink(level, message, ((game *)user)->sink);
 *     }
 */
#ifndef RESMGR_LOG_H
#define RESMGR_LOG_H

#include <resmgr/manager.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rm_log_sink rm_log_sink;

typedef enum rm_log_sink_kind {
    RM_LOG_SINK_CONSOLE = 0, /* stderr */
    RM_LOG_SINK_TEXT,
    RM_LOG_SINK_HTML
} rm_log_sink_kind;

typedef struct rm_log_sink_desc {
    rm_log_sink_kind kind;
    const char *path;   /* of the text file or the page; the console has none */
    bool append;        /* add to the file. Otherwise an existing log.txt is first renamed to log.previous.txt */
    rm_log_level level; /* the least that this sink writes; 0: all */
    rm_log_sink *next;  /* gets every line too; borrowed, so it must outlive this one's use */
    rm_allocator allocator;
} rm_log_sink_desc;

/* Makes a sink, for the caller to give to rm_log_sink_destroy, and opens its file.
 * Fails: RM_ERR_NOT_FOUND if the folder is missing, or RM_ERR_IO.
 * Thread: any. */
RM_API rm_log_sink *rm_log_sink_create(const rm_log_sink_desc *desc);

/* Closes and frees a sink, but not its `next`. NULL is ignored.
 * Fails: RM_ERR_IO if any line could not be written; the sink is freed all the same.
 * Thread: any, once nothing writes to it: after rm_destroy, which logs. */
RM_API rm_result rm_log_sink_destroy(rm_log_sink *sink);

/* Writes one line and flushes it, so a crash loses nothing. The message stays text: control characters are spelt out,
 * and markup is escaped. It fits rm_config.log, whose callback may also call it, and leaves the last error alone. A
 * NULL sink or message is ignored.
 * Fails: never; rm_log_sink_destroy tells whether a line was lost.
 * Thread: any. */
RM_API void rm_log_to_sink(rm_log_level level, const char *message, void *sink);

#ifdef __cplusplus
}
#endif
#endif
