/* The start of a console program. It is compiled into the tool, and is no part of the library. */
#ifndef RMI_BASE_PROGRAM_H
#define RMI_BASE_PROGRAM_H

/* Calls run with the arguments in UTF-8, while the console takes UTF-8 too, and returns its exit code. */
int rmi_run_program(int argc, char **argv, int (*run)(int argc, char **argv));

#endif
