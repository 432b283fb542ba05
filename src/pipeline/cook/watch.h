/* Watches the files that a cooked mount has read, by polling them a few at a time. They are of three kinds, and some
 * lie outside its folder, so the notifications of a folder's mount would not do. */
#ifndef RMI_PIPELINE_COOK_WATCH_H
#define RMI_PIPELINE_COOK_WATCH_H

#include "pipeline/cook/source_files.h"

/* Set sources, initialise the mutex, and zero the rest. */
typedef struct rmi_input_watch {
    const rmi_source_files *sources;
    rmi_mutex mutex; /* guards files, by_id, pairs and each file's dependants */
    RMI_ARRAY(struct rmi_watched_input *) files;
    rmi_map by_id;
    rmi_map pairs; /* a set, of each file with each of its dependants */
    size_t next;   /* the file to poll; only the polling thread uses it */
} rmi_input_watch;

/* A source file's name as it is spelled on disk, and its status. */
rm_result rmi_locate_source(const rmi_source_files *sources, const char *name, char spelled[RM_MAX_NAME + 1],
                            rmi_file_status *status);

/* The status of an input of any kind. */
rm_result rmi_input_status(const rmi_source_files *sources, rmi_input_kind kind, const char *name,
                           rmi_file_status *status);

/* Call it before reading the file, from any thread. dependant is not NULL. */
rm_result rmi_input_watch_add(rmi_input_watch *watch, rmi_input_kind kind, const char *name, void *dependant);
/* Calls changed for each dependant of a file that has changed and is quiet again. Returns the microseconds until the
 * next call is due. One thread at a time. */
uint32_t rmi_input_watch_poll(rmi_input_watch *watch, void (*changed)(void *dependant, void *context), void *context);
/* It destroys the mutex too. */
void rmi_input_watch_free(rmi_input_watch *watch);

#endif
