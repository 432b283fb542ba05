/* Loads every image, text and sound of a folder or an archive in the background, while a 60 Hz loop goes on. Each is
 * used as it arrives and then released, so a budget keeps the memory level however large the game. */
#include "contact_sheet.h"
#include "pace.h"

#include <resmgr/resmgr.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRAME_SECONDS (1.0 / 60)
#define MEGABYTE 1e6

enum { UPDATE_US = 4000, BUDGET = 256000000, BAR_WIDTH = 40 };
enum { IMAGES, TEXTS, SOUNDS, KINDS };

typedef struct file_kind {
    const char *label;
    rm_type type;
    size_t asked_for, loaded;
    double bytes; /* decoded */
} file_kind;

typedef struct gallery {
    rm_manager *rm;
    file_kind kinds[KINDS];
    size_t files, other_files, settled, failed;
    double file_bytes;
    uint32_t *cells; /* each image's place on the sheet, by its handle's index */
    contact_sheet sheet;
    bool shows_bar;
    bool loading; /* set once, before the first load, so that workers may read it */
    size_t frames;
    double seconds, longest_frame;
} gallery;

static file_kind *kind_of(gallery *g, rm_type type)
{
    for (int i = 0; i < KINDS; i++) {
        if (type != 0 && g->kinds[i].type == type)
            return &g->kinds[i];
    }
    return NULL;
}

static void clear_bar(const gallery *g)
{
    if (g->shows_bar)
        fputs("\r\033[K", stderr);
}

static void draw_bar(const gallery *g)
{
    if (!g->shows_bar)
        return;
    char bar[BAR_WIDTH + 1] = {0};
    memset(bar, '.', BAR_WIDTH);
    memset(bar, '#', BAR_WIDTH * g->settled / g->files);
    fprintf(stderr, "\r[%s] %zu/%zu, %.0f MB\033[K", bar, g->settled, g->files,
            (double)rm_get_stats(g->rm, RM_ANY_TYPE).bytes / MEGABYTE);
}

static void report_failure(gallery *g, const char *message)
{
    clear_bar(g);
    printf("failed: %s\n", message);
    g->failed++;
}

/* Mounting may warn, as of entries that an archive skips. Later warnings repeat failures, which events report. */
static void log_warning(rm_log_level level, const char *message, void *user)
{
    const gallery *g = user;
    if (level >= (g->loading ? RM_LOG_ERROR : RM_LOG_WARNING))
        fprintf(stderr, "%s\n", message);
}

static bool ask_for(const rm_entry *entry, void *user)
{
    gallery *g = user;
    file_kind *kind = kind_of(g, rm_type_for_name(g->rm, entry->name));
    if (!kind) {
        g->other_files++;
        return true;
    }
    if (g->files++ == 0)
        g->loading = true;
    g->file_bytes += (double)entry->size;
    rm_handle handle = rm_acquire_async(g->rm, kind->type, entry->name);
    if (rm_handle_is_null(handle)) {
        report_failure(g, rm_last_message());
        g->settled++;
    } else {
        g->cells[rm_handle_index(handle)] = (uint32_t)kind->asked_for++;
    }
    return true;
}

static void use(gallery *g, file_kind *kind, rm_handle handle)
{
    kind->loaded++;
    if (kind == &g->kinds[IMAGES]) {
        const rm_image *image = rm_get(g->rm, handle);
        contact_sheet_draw(&g->sheet, g->cells[rm_handle_index(handle)], image);
        kind->bytes += (double)image->size;
    } else if (kind == &g->kinds[TEXTS]) {
        const rm_text *text = rm_get(g->rm, handle);
        kind->bytes += (double)text->length;
    } else {
        const rm_sound *sound = rm_get(g->rm, handle);
        kind->bytes += (double)(sound->frames * sound->channels * sizeof *sound->samples);
    }
}

static void on_event(rm_manager *rm, const rm_event *event, void *user)
{
    gallery *g = user;
    file_kind *kind = kind_of(g, event->type);
    if (!kind || (event->kind != RM_EVENT_READY && event->kind != RM_EVENT_FAILED))
        return;
    if (event->kind == RM_EVENT_READY) {
        use(g, kind, event->handle);
    } else {
        report_failure(g, rm_message(rm, event->handle));
        if (kind == &g->kinds[IMAGES])
            contact_sheet_cross_out(&g->sheet, g->cells[rm_handle_index(event->handle)]);
    }
    rm_release(rm, event->handle);
    g->settled++;
}

static void run_frames(gallery *g)
{
    while (g->settled < g->files) {
        double start = now_seconds();
        rm_update(g->rm, UPDATE_US);
        double work = now_seconds() - start;
        if (work > g->longest_frame)
            g->longest_frame = work;
        g->frames++;
        draw_bar(g);
        sleep_until(start + FRAME_SECONDS);
    }
    clear_bar(g);
}

static void print_summary(const gallery *g, const char *source)
{
    printf("%s: %zu files (%.1f MB) in %.2f s, and %zu of other kinds left alone\n", source, g->files,
           g->file_bytes / MEGABYTE, g->seconds, g->other_files);
    for (int i = 0; i < KINDS; i++)
        printf("  %-7s %7zu %9.1f MB decoded\n", g->kinds[i].label, g->kinds[i].loaded, g->kinds[i].bytes / MEGABYTE);
    printf("  %-7s %7zu\n", "failed", g->failed);
    rm_stats stats = rm_get_stats(g->rm, RM_ANY_TYPE);
    printf("memory: %.1f MB at the peak and %.1f MB now, under a budget of %.0f MB for what is not in use\n",
           (double)stats.peak_bytes / MEGABYTE, (double)stats.bytes / MEGABYTE, BUDGET / MEGABYTE);
    printf("frames: %zu at 60 Hz; the longest took %.1f ms of its %.1f\n", g->frames, g->longest_frame * 1e3,
           FRAME_SECONDS * 1e3);
}

static bool save_sheet(const gallery *g, const char *folder)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/contact-sheet.png", folder);
    if (!contact_sheet_save(&g->sheet, path)) {
        fprintf(stderr, "cannot write %s: %s\n", path, strerror(errno));
        return false;
    }
    printf("contact sheet: %s\n", path);
    return true;
}

/* What `resmgr report` makes its page from. */
static bool save_measurements(const gallery *g, const char *folder)
{
    char trace[4096], snapshot[4096];
    snprintf(trace, sizeof trace, "%s/trace.json", folder);
    snprintf(snapshot, sizeof snapshot, "%s/snapshot.json", folder);
    if (rm_trace_save(g->rm, trace) != RM_OK || rm_snapshot_save(g->rm, snapshot) != RM_OK) {
        fprintf(stderr, "%s\n", rm_last_message());
        return false;
    }
    printf("trace, for Perfetto: %s\n", trace);
    return true;
}

/* False if it could not start, with the reason in rm_last_message. */
static bool load_everything(gallery *g, const char *source)
{
    double start = now_seconds();
    g->kinds[IMAGES] = (file_kind){"images", rm_register_image(g->rm)};
    g->kinds[TEXTS] = (file_kind){"texts", rm_register_text(g->rm)};
    g->kinds[SOUNDS] = (file_kind){"sounds", rm_register_sound(g->rm)};
    g->cells = calloc((size_t)1 << RM_HANDLE_INDEX_BITS, sizeof *g->cells);
    if (g->cells && (!rm_mount_path(g->rm, source, NULL).bits || rm_list(g->rm, NULL, ask_for, g) != RM_OK))
        return false;
    if (!g->cells || !contact_sheet_init(&g->sheet, g->kinds[IMAGES].asked_for)) {
        rm_fail(RM_ERR_NO_MEMORY, "there is no memory for the contact sheet");
        return false;
    }
    run_frames(g);
    g->seconds = now_seconds() - start;
    return true;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: gallery FOLDER_OR_ARCHIVE OUTPUT_FOLDER\n", stderr);
        return 2;
    }
    gallery g = {.shows_bar = stderr_is_a_terminal()};
    g.rm = rm_create(&(rm_config){
        .workers = RM_WORKERS_AUTO, .budget = BUDGET, .log = log_warning, .on_event = on_event, .user = &g});

    int status = 2;
    if (g.rm && rm_trace_start(g.rm, 0) == RM_OK && load_everything(&g, argv[1])) {
        print_summary(&g, argv[1]);
        if (save_measurements(&g, argv[2]) && (g.kinds[IMAGES].asked_for == 0 || save_sheet(&g, argv[2])))
            status = g.failed > 0;
    } else {
        fprintf(stderr, "%s\n", rm_last_message());
    }

    rm_destroy(g.rm);
    contact_sheet_free(&g.sheet);
    free(g.cells);
    return status;
}
