/* The page of `resmgr report`. */
#ifndef RMI_CLI_REPORT_H
#define RMI_CLI_REPORT_H

#include <stddef.h>

/* All of it but the data. The build joins it from the files of this folder. */
extern const unsigned char cli_report_page[];
extern const size_t cli_report_page_size;

#endif
