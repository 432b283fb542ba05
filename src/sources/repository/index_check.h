/* Keeping a repository's index current. The index is cached like any file, under the empty name. Once a site has had
 * an index, only a newer good one replaces it: no error and no missing file does. */
#ifndef RMI_SOURCES_INDEX_CHECK_H
#define RMI_SOURCES_INDEX_CHECK_H

#include "sources/repository/repository.h"

/* Before mounting: loads the index that an earlier run cached. Fails only without memory. */
rm_result rmi_index_check_restore(rmi_repository *repository);
void rmi_index_check_free(rmi_repository *repository);

/* The current index, for reading without the lock. NULL if there is none. */
rmi_index_table *rmi_repository_acquire_index(rmi_repository *repository);
void rmi_repository_release_index(rmi_repository *repository, rmi_index_table *table);

/* ---- These need the lock ---- */

static inline bool rmi_index_check_awaited(const rmi_repository *repository)
{
    return repository->index.answered < repository->index.asked;
}

/* Asks for a check, unless one is awaited or the last one is younger than age_us. */
void rmi_index_check_ask(rmi_repository *repository, uint64_t age_us);
/* Asks for a check because a name is missing, or a file does not match: the site may have been published again. */
void rmi_index_check_ask_after_miss(rmi_repository *repository);
void rmi_index_check_ask_after_bad_file(rmi_repository *repository);

/* ---- For the driver ---- */

/* Starts or continues a check that was asked for. */
void rmi_index_check_step(rmi_repository *repository);
/* Whether an unanswered download has waited for patience_ms, or has failed once. If so, the server counts as silent. */
bool rmi_repository_out_of_patience(rmi_repository *repository, const rmi_download *download);

#endif
