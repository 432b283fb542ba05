/* Following a mounted archive's file when it is replaced. */
#ifndef RMI_SOURCES_ARCHIVE_WATCH_H
#define RMI_SOURCES_ARCHIVE_WATCH_H

#include "sources/archive/archive.h"

#include <resmgr/source.h>

typedef struct rmi_archive_watch rmi_archive_watch;

/* Takes a reference of its own to the first version. NULL sets the last error. */
rmi_archive_watch *rmi_archive_watch_create(rmi_archive *first, const rmi_archive_place *place);
void rmi_archive_watch_destroy(rmi_archive_watch *watch);
/* As rm_source_desc.poll. However large the archive is, one call does a bounded amount of work. */
uint32_t rmi_archive_watch_poll(rmi_archive_watch *watch, const rm_source_poll *poll);

/* Any thread may call the rest. */

/* The latest version, for the caller to release. */
rmi_archive *rmi_archive_watch_current(rmi_archive_watch *watch);

/* A file's stamp comes from its checksum, so that a new version reloads only what differs. But a file that was read
 * while its archive was half-written has the same checksum once that is whole. So after a failure, the file's stamp
 * gets a salt in all later versions. */
void rmi_archive_watch_note_failure(rmi_archive_watch *watch, const rmi_archive *archive, const char *name);
uint64_t rmi_archive_watch_salt(rmi_archive_watch *watch, const rmi_archive *archive, const char *name);

#endif
