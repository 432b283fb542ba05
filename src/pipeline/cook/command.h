/* The cooker "command", which runs a program on each file. */
#ifndef RMI_PIPELINE_COMMAND_H
#define RMI_PIPELINE_COMMAND_H

#include <resmgr/cook.h>

#define RMI_COMMAND_SETTINGS "command;cooked_format;out_extension"

/* The job's context must start with an rmi_recorder. */
rm_result rmi_cook_command(rm_cook *cook, void *user);

#endif
