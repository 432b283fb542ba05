/* The driver's work on fetches: whether each needs a download, when that may start, and what its result means. */
#ifndef RMI_SOURCES_FETCH_RUN_H
#define RMI_SOURCES_FETCH_RUN_H

#include "sources/repository/repository.h"

/* Starts a bounded number of queued fetches, and advances each download that is running. */
void rmi_fetches_step(rmi_repository *repository);
/* Hashes one slice of the most urgent cached file that is waiting to be verified. */
void rmi_fetches_verify_step(rmi_repository *repository);
/* Whether either of those has work that need not wait for the network. Needs the lock. */
bool rmi_fetches_ready(rmi_repository *repository);
/* Ends every download, once no other thread uses the repository. */
void rmi_fetches_stop(rmi_repository *repository);

#endif
