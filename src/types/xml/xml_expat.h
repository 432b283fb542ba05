/* An Expat parser that takes its memory from our allocator, and reads the encodings that people save in. */
#ifndef RMI_LOADERS_XML_EXPAT_H
#define RMI_LOADERS_XML_EXPAT_H

#include <resmgr/basics.h>

#ifndef XML_DTD
#define XML_DTD /* or expat.h doesn't declare its bounds on entity expansion */
#endif
#include <expat.h>

typedef struct rmi_expat {
    XML_Parser parser;
    const rm_allocator *allocator;
    bool out_of_memory; /* Expat reports some failed allocations as other errors, and overlooks a few */
} rmi_expat;

/* Makes a parser for these bytes. A thread has one at a time, which stays where it is until it is closed. */
rm_result rmi_expat_open(rmi_expat *expat, const rm_allocator *allocator, rm_bytes bytes);
void rmi_expat_close(rmi_expat *expat);

#endif
