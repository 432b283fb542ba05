/* Which members outlive the groups that are being destroyed, for the log. */
#ifndef RMI_BANK_SURVIVORS_H
#define RMI_BANK_SURVIVORS_H

#include "bank/group.h"

/* Appends a line, with its NUL, for each member that something else still holds. It is about one group of the bank or,
 * if `only` is NULL, all of them. Where finding out would delay a frame, one line says so instead. */
void rmi_report_survivors(rmi_store *store, const rmi_bank *bank, const rmi_group *only, rmi_text *lines);

#endif
