/* The serial number of the newest signed index that a cache has seen, for each site and key. It has a file of its own,
 * which neither a trim nor emptying removes. Otherwise either would let a server go back to an old index. */
#ifndef RMI_SOURCES_CACHE_SERIAL_H
#define RMI_SOURCES_CACHE_SERIAL_H

#include "sources/repository/cache/disk_cache.h"
#include "sources/repository/signing/ecdsa.h"

/* 0 if there is none, or it cannot be read. */
uint64_t rmi_disk_cache_read_serial(const rmi_disk_cache *cache, const rmi_public_key *key);
/* Does nothing unless the number is larger than the stored one. */
rm_result rmi_disk_cache_raise_serial(const rmi_disk_cache *cache, const rmi_public_key *key, uint64_t serial);

#endif
