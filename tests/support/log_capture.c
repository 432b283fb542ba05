/* A log that keeps its lines, for a test to search. */
#include "support.h"

typedef struct log_line {
    struct log_line *older;
    rm_log_level level;
    char message[];
} log_line;

void log_capture_init(log_capture *capture)
{
    pthread_mutex_init(&capture->mutex, NULL);
    capture->lines = NULL;
}

void log_capture_clear(log_capture *capture)
{
    pthread_mutex_lock(&capture->mutex);
    while (capture->lines) {
        log_line *line = capture->lines;
        capture->lines = line->older;
        free(line);
    }
    pthread_mutex_unlock(&capture->mutex);
}

void log_capture_write(rm_log_level level, const char *message, void *user)
{
    log_capture *capture = user;
    size_t size = strlen(message) + 1;
    log_line *line = malloc(sizeof *line + size);
    if (!line)
        abort(); /* this may be any thread, so it cannot assert */
    line->level = level;
    memcpy(line->message, message, size);

    pthread_mutex_lock(&capture->mutex);
    line->older = capture->lines;
    capture->lines = line;
    pthread_mutex_unlock(&capture->mutex);
}

size_t log_capture_count(log_capture *capture, rm_log_level least, const char *part)
{
    size_t count = 0;
    pthread_mutex_lock(&capture->mutex);
    for (const log_line *line = capture->lines; line; line = line->older)
        count += line->level >= least && strstr(line->message, part);
    pthread_mutex_unlock(&capture->mutex);
    return count;
}

void assert_logged(log_capture *capture, const char *part)
{
    if (log_capture_count(capture, RM_LOG_DEBUG, part) > 0)
        return;
    pthread_mutex_lock(&capture->mutex);
    for (const log_line *line = capture->lines; line; line = line->older)
        print_error("  logged: %s\n", line->message);
    pthread_mutex_unlock(&capture->mutex);
    fail_msg("no line of the log (above, the latest first) contains \"%s\"", part);
}
