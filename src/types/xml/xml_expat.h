/* An Expat parser that reads UTF-8, and takes its memory from the host's allocator. */
#ifndef RMI_XML_EXPAT_H
#define RMI_XML_EXPAT_H

#include <resmgr/basics.h>

#ifndef XML_DTD
#define XML_DTD /* or expat.h doesn't declare its bounds on entity expansion */
#endif
#include <expat.h>

#if XML_MAJOR_VERSION == 2 && XML_MINOR_VERSION < 9 /* which brought these, and deprecated the others */
#define XML_GetCurrentByteIndex64 XML_GetCurrentByteIndex
#define XML_GetCurrentColumnNumber64 XML_GetCurrentColumnNumber
#define XML_GetCurrentLineNumber64 XML_GetCurrentLineNumber
#endif

typedef struct rmi_expat {
    XML_Parser parser;
    const rm_allocator *allocator;
    bool out_of_memory; /* Expat reports some failed allocations as other errors, and overlooks a few */
} rmi_expat;

/* A thread may have one parser open at a time, and must not move *expat until it is closed. */
rm_result rmi_expat_open(rmi_expat *expat, const rm_allocator *allocator);
void rmi_expat_close(rmi_expat *expat);

#endif
