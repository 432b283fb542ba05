/* The allowance of work that all mounts share in one poll, which may run inside a frame. */
#ifndef RMI_VFS_SLICE_H
#define RMI_VFS_SLICE_H

#include "base/os/thread.h"

/* Work is counted in units of about 100 ns. The clock ends a slice sooner on a slow disk. */
#define RMI_COST_MEMORY 1 /* of a step that touches only memory */
#define RMI_COST_DISK 32  /* of a step that asks the file system */
#define RMI_SLICE_COST 4096
#define RMI_SLICE_US 300

typedef struct rmi_slice {
    uint64_t deadline_us;
    size_t spent;
    size_t next_clock_check; /* in units spent */
} rmi_slice;

static inline rmi_slice rmi_slice_start(void)
{
    /* A few steps are always allowed, so that a thread that is descheduled in each slice still makes progress. */
    return (rmi_slice){.deadline_us = rmi_now_us() + RMI_SLICE_US, .next_clock_check = (size_t)4 * RMI_COST_DISK};
}

static inline bool rmi_slice_is_over(const rmi_slice *slice)
{
    return slice->spent >= RMI_SLICE_COST;
}

/* Counts a step that has been done. */
static inline void rmi_slice_spend(rmi_slice *slice, size_t cost)
{
    slice->spent += cost;
    if (slice->spent < slice->next_clock_check)
        return;
    slice->next_clock_check = slice->spent + RMI_COST_DISK;
    if (rmi_now_us() >= slice->deadline_us)
        slice->spent += RMI_SLICE_COST;
}

#endif
