/* The part of `resmgr check` that judges XML files. */
#ifndef RMI_CLI_CHECK_MANIFESTS_H
#define RMI_CLI_CHECK_MANIFESTS_H

#include "base/map.h"
#include "cli/cli.h"

/* Set the first two fields, and zero the rest. */
typedef struct cli_manifest_checker {
    cli *tool;
    rm_manager *rm;                              /* with the content mounted and the built-in types registered */
    rmi_map manifests;                           /* a name's id -> its node in the graph of dependencies */
    RMI_ARRAY(struct cli_manifest_node *) nodes; /* the same nodes, in the order checked */
    rmi_map fit_files; /* references that passed, so that a file which many manifests share is read once */
    size_t missing_files;
} cli_manifest_checker;

/* Reports the problems of one XML file; any that is not a manifest only has to be well-formed. It fails only for lack
 * of memory. */
rm_result cli_check_xml(cli_manifest_checker *checker, const char *name, bool *is_manifest);
/* After the last file: reports each cycle of manifests that require each other. */
void cli_check_manifest_cycles(cli_manifest_checker *checker);
void cli_manifest_checker_free(cli_manifest_checker *checker);

#endif
