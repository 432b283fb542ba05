/* What `resmgr report` is made of. */
#ifndef RMI_CLI_REPORT_H
#define RMI_CLI_REPORT_H

#include <resmgr/basics.h>

typedef enum cli_report_kind { CLI_SNAPSHOT, CLI_TRACE, CLI_REPORT_KINDS } cli_report_kind;

/* Checks that text is JSON, and a snapshot or a trace of a version that the page can show, and says which. Fails with
 * RM_ERR_CORRUPT or RM_ERR_UNSUPPORTED; the message has no path. */
rm_result cli_identify_input(const char *text, size_t size, cli_report_kind *kind);

/* The page without its data: the files of report/, joined by the build. */
extern const unsigned char cli_report_page[];
extern const size_t cli_report_page_size;

#endif
