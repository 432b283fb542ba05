/* Makes the library's calls to the system fail. The linker sends them here, so the library has no hooks for it. */
#ifndef TESTS_FAULTS_INJECTOR_H
#define TESTS_FAULTS_INJECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum fault_kind {
    NO_FAULT,
    NO_MEMORY,  /* strikes allocations */
    BAD_SYSTEM, /* strikes every call on a file or a folder with EIO, and the start of a thread */
    FULL_DISK,  /* strikes what needs room with ENOSPC; a write first gets half of its bytes through */
    KILL,       /* strikes what changes the disk with SIGKILL; a write first gets half of its bytes through */
    STUTTER     /* interrupts every other open, read, write and sync, and lets the rest move half of their bytes */
} fault_kind;

typedef struct fault {
    fault_kind kind;
    size_t after; /* how many of the calls that it could strike go through first */
    bool lasts;   /* it strikes all that follow too */
} fault;

void injector_arm(fault planned);
void injector_disarm(void);
/* The first call that the last fault armed has struck, such as "fsync"; NULL if none. */
const char *injector_victim(void);
/* Keeps faults from the calling thread, or lets them at it again. */
void injector_spare_thread(bool spared);
/* Mappings and listings of folders that are open. */
int injector_open_objects(void);

/* While time is simulated, the steady clock moves only by sleeps, timed waits and injector_pass_time, which all return
 * at once. A run then makes the same calls however busy the machine is. It is for managers with no workers. */
void injector_simulate_time(bool simulated);
void injector_pass_time(uint32_t time_us);

#endif
