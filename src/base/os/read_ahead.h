/* Asking the system to read files into its cache, without waiting for them. These are hints, and never fail. */
#ifndef RMI_BASE_READ_AHEAD_H
#define RMI_BASE_READ_AHEAD_H

#include "base/os/file.h"

/* Whether rmi_file_read_ahead does anything. Windows has such a call only for mappings, and the web has none. */
bool rmi_can_read_files_ahead(void);
/* The reads go on after the file is closed. */
void rmi_file_read_ahead(rmi_file file, uint64_t offset, uint64_t size);
/* Has the system look further ahead whenever it sees the file being read forward. */
void rmi_file_expect_forward_reads(rmi_file file);
/* For bytes inside a mapping from rmi_file_map. */
void rmi_mapping_read_ahead(const void *start, size_t size);

/* Take a mark before some hints, and ask afterwards, on the same thread, whether any went to the disk. Only Linux can
 * tell; elsewhere the answer is always true. */
uint64_t rmi_disk_mark(void);
bool rmi_disk_was_read_since(uint64_t mark);

#endif
