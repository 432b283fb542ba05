/* The layer of the loops that threads run. */
#ifndef RMI_LOAD_THREADS_H
#define RMI_LOAD_THREADS_H

#include "load/upkeep/upkeep.h"

/* io.c */
void rmi_serve_io(void *argument);
void rmi_poll_or_sleep(rmi_scheduler *scheduler, uint64_t deadline_us);

#endif
