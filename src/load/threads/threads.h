/* The scheduler's last layer: the loops that threads run. */
#ifndef RMI_LOAD_THREADS_H
#define RMI_LOAD_THREADS_H

#include "load/upkeep/upkeep.h"

/* ---- io.c ---- */

/* The I/O thread's function. Its argument is the scheduler. */
void rmi_serve_io(void *argument);
/* Sleeps until something happens or the deadline comes, or polls instead if that is due and no other thread does it.
 * Needs the lock, and unlocks. */
void rmi_poll_or_sleep(rmi_scheduler *scheduler, uint64_t deadline_us);

#endif
