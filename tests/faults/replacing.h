/* Judges a step that changes the folder out/ from an old state to a new one. */
#ifndef TESTS_FAULTS_REPLACING_H
#define TESTS_FAULTS_REPLACING_H

#include "stage.h"

typedef struct replacement {
    rm_result (*write)(stage *s);
    /* For one that changes several files. NULL, or the states that it may pass through, between blanks: a letter for
     * each file in the order of their paths, which is 'o' while it is as it was, 'n' once it is as it will be, and '='
     * if those are the same. */
    const char *stages;
    bool undoes; /* a failure leaves the old state, unless taking it back fails too */
} replacement;

/* Lets faults in, and takes the step. The first play of a chapter, which has no fault, tells the old state and the new;
 * each later one starts from the old again.
 *
 * After a failure or a kill, each file must be the old one or the new one, and a mount of the folder may show no other.
 * The step is then taken again, which must leave exactly the new state, with nothing that the first try left behind. */
void assert_old_or_new(stage *s, replacement how);

#endif
