/* Shows the progress bar, and turns SIGINT and SIGTERM into a cancel. */
#include "cli/cli.h"

#include "base/os/atomic.h"
#include "base/os/thread.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

#define BAR_CELLS 30
#define REDRAW_US 100000

/* A signal handler gets no user pointer, and may run on any thread. */
static RMI_ATOMIC(int) interrupted;

static void note_interrupt(int number)
{
    rmi_atomic_store_relaxed(&interrupted, 1);
    signal(number, SIG_DFL); /* a second one ends the program at once */
}

static void catch_signal(int number)
{
    if (signal(number, note_interrupt) == SIG_IGN) /* a shell starts background jobs with it ignored; keep that */
        signal(number, SIG_IGN);
}

void cli_catch_signals(void)
{
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
}

static void draw(cli *tool, double fraction)
{
    char bar[BAR_CELLS + 1] = "";
    memset(bar, '.', BAR_CELLS);
    memset(bar, '#', (size_t)(fraction * BAR_CELLS));
    int width = fprintf(stderr, "\r%s [%s] %3d%%", tool->command->name, bar, (int)(fraction * 100));
    fflush(stderr);
    tool->bar_width = width > 0 ? (size_t)width : 0;
}

rm_result cli_progress(cli *tool, uint64_t done, uint64_t total)
{
    uint64_t now = rmi_now_us();
    if (total > 0 && now >= tool->bar_due_us) {
        tool->bar_due_us = now + REDRAW_US;
        if (tool->has_terminal && !tool->quiet)
            draw(tool, done < total ? (double)done / (double)total : 1.0);
    }
    return rmi_atomic_load_relaxed(&interrupted) ? rm_fail(RM_ERR_CANCELLED, "interrupted") : RM_OK;
}

void cli_hide_progress(cli *tool)
{
    if (tool->bar_width > 0)
        fprintf(stderr, "\r%*s\r", (int)tool->bar_width, "");
    tool->bar_width = 0;
}
