/* What the scenarios of the scaling benchmark share. Each does some things `count` times, and names them as steps. */
#ifndef SCALING_H
#define SCALING_H

#include "files.h"

#define NAME_SIZE 40

typedef struct trial {
    size_t count;
    rm_manager *rm; /* with no workers, so that the same work is done each time */
    scratch_folder *folder;
    rm_handle *handles; /* room for count */
    /* count files, "d<number / 100>/f<number>.txt" or, if flat, "d/f<number>.txt", that hold their names. */
    rm_memory_file *files;
    struct step *steps;
    size_t step_count;
} trial;

typedef struct scenario {
    const char *name;
    void (*run)(trial *t);
    bool flat;
} scenario;

/* Each list ends with one that has no name. */
extern const scenario file_scenarios[], bank_scenarios[], graph_scenarios[], change_scenarios[];

/* Records the CPU time and the allocator's peak since the last of these two calls. */
void end_step(trial *t, const char *name);
/* Leaves out what was done since. */
void begin_step(void);

/* The numbers below count in a scattered order. */
size_t scattered(const trial *t, size_t index);
/* Calls rm_update, with a pause between two, until that many reloads have ended in all. */
void await_reloads(trial *t, uint64_t reloads);

#endif
