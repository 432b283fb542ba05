/* The time from saving a small file until rm_get gives its new data, with each watcher. */
#include "support.h"

#include "base/os/thread.h"

#define SAVES 41
#define OTHER_FILES 100
#define FRAME_US 1000

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double time_one_save(rm_manager *rm, scratch_folder *folder, rm_handle edited)
{
    uint32_t revision = rm_revision(rm, edited);
    scratch_write_text(folder, "story/0.txt", revision % 2 ? "Once upon a time" : "Twice upon a time");
    uint64_t saved = rmi_now_us();
    for (rm_update(rm, FRAME_US); rm_revision(rm, edited) == revision; rm_update(rm, FRAME_US))
        rmi_sleep_us(FRAME_US);
    return (double)(rmi_now_us() - saved) / 1000;
}

static void measure(uint32_t workers, bool poll)
{
    scratch_folder *folder = scratch_create();
    rm_manager *rm = rm_create(&(rm_config){.workers = workers, .log_level = RM_LOG_ERROR});
    rm_mount_dir(rm, scratch_root(folder), &(rm_mount_desc){.watch = true, .poll = poll});
    rm_handle texts[OTHER_FILES + 1];
    for (int i = 0; i <= OTHER_FILES; i++) {
        char name[32];
        (void)snprintf(name, sizeof name, "story/%d.txt", i);
        scratch_write_text(folder, name, name);
        texts[i] = rm_acquire(rm, rm_register_text(rm), name);
        assert_ok(rm_status(rm, texts[i]));
    }

    double times[SAVES];
    for (uint32_t i = 0; i < SAVES; i++) {
        rmi_sleep_us(i * 250); /* so that saves fall all over the watcher's tick */
        times[i] = time_one_save(rm, folder, texts[0]);
    }
    qsort(times, SAVES, sizeof *times, compare_times);
    printf("%s, %u workers: median %.0f ms, longest %.0f ms\n", poll ? "polling" : "notices", (unsigned)workers,
           times[SAVES / 2], times[SAVES - 1]);
    rm_destroy(rm);
    scratch_destroy(folder);
}

int main(void)
{
    measure(0, false);
    measure(1, false);
    measure(0, true);
    measure(1, true);
    return 0;
}
