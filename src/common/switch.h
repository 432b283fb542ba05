/* A param or a cooker's setting that is on or off. */
#ifndef RMI_COMMON_SWITCH_H
#define RMI_COMMON_SWITCH_H

#include <resmgr/basics.h>

/* "1", "true" and "" turn it on, and "0" and "false" off. NULL leaves *on at the default that it has. Any other word
 * sets the last error, which calls it `label`. */
rm_result rmi_parse_switch(const char *label, const char *word, bool *on);

/* The same for the load's param of that key. */
rm_result rmi_read_switch_param(rm_load *load, const char *key, bool *on);

#endif
