/* Hashing the names in an archive. */
#ifndef RMI_SOURCES_ARCHIVE_NAME_H
#define RMI_SOURCES_ARCHIVE_NAME_H

#include <resmgr/basics.h>

/* XXH3-64 of a name in lower case. The name has at most RM_MAX_NAME bytes. */
uint64_t rmi_archive_hash_name(const char *name, size_t length, uint64_t seed);

#endif
