/* Recognising a text whose line ends were converted after it was published, as Git and FTP clients do. Such a file
 * fails its hash, and nobody would guess why. */
#ifndef RMI_SOURCES_LINE_ENDS_H
#define RMI_SOURCES_LINE_ENDS_H

#include <resmgr/basics.h>

/* Zeroed, it has seen nothing. */
typedef struct rmi_line_ends {
    uint64_t crlf, lf; /* lf counts those with no CR before them */
    bool after_cr;
    bool binary; /* there was a NUL; nothing is counted then */
} rmi_line_ends;

void rmi_line_ends_count(rmi_line_ends *ends, const void *data, size_t size);
/* A hint to append to a message, if the line ends account exactly for the difference in size. Otherwise "". */
const char *rmi_line_ends_hint(const rmi_line_ends *ends, uint64_t size, uint64_t published_size);

#endif
