/* The driver: the one thread at a time that does a repository's work, in turns of bounded length. */
#ifndef RMI_SOURCES_DRIVER_H
#define RMI_SOURCES_DRIVER_H

#include "sources/repository/repository.h"

/* The source's poll: takes one turn, and reports what has arrived or changed. */
uint32_t rmi_repository_poll(const rm_source_poll *poll, void *repository);
/* Asks for a new check of the index, and takes turns until that has ended. Its result is rm_refresh_repository's. */
rm_result rmi_repository_refresh(rmi_repository *repository, uint32_t timeout_us);

#endif
