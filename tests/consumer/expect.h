/* The one assertion of these hosts, which have no test library. */
#ifndef CONSUMER_EXPECT_H
#define CONSUMER_EXPECT_H

#include <resmgr/resmgr.h>

#include <stdio.h>
#include <stdlib.h>

#define EXPECT(condition)                                                                                              \
    do {                                                                                                               \
        if (!(condition)) {                                                                                            \
            fprintf(stderr, "%s:%d: not so: %s (%s)\n", __FILE__, __LINE__, #condition, rm_last_message());            \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)

#endif
