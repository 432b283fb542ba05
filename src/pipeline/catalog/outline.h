/* What the catalog keeps of a manifest: its place and its references, without the XML tree, which is far larger. */
#ifndef RMI_CATALOG_OUTLINE_H
#define RMI_CATALOG_OUTLINE_H

#include <resmgr/manifest.h>

/* What a file is expected to be. */
typedef enum rmi_expected { RMI_ANY_DATA, RMI_MAYBE_MANIFEST, RMI_A_MANIFEST } rmi_expected;

typedef struct rmi_reference {
    const char *path;   /* never "": a virtual with no default is left out */
    const char *source; /* path, with any URLs */
    const char *sha256; /* NULL if there is none */
    rmi_expected expected;
    bool optional;
    bool relative; /* it was written with "./" or "../" */
} rmi_reference;

/* One block of memory, with the strings at its end. */
typedef struct rmi_outline {
    size_t bytes;
    const char *place;
    size_t count;
    rmi_reference references[];
} rmi_outline;

/* NULL without memory. */
rmi_outline *rmi_outline_of(const rm_allocator *allocator, const rm_manifest *manifest);
/* NULL is ignored. */
void rmi_outline_free(const rm_allocator *allocator, rmi_outline *outline);

#endif
