/* Makes an Expat parser that uses the host's allocator. */
#include "types/xml/xml_expat.h"

#include "base/alloc.h"
#include "base/assert.h"
#include "base/os/thread.h"

/* Expat's memory functions take no user pointer. */
static RMI_THREAD_LOCAL rmi_expat *current;

static void *resize(void *memory, size_t size)
{
    void *resized = rmi_library_resize((void *)current->allocator, memory, size);
    current->out_of_memory |= !resized;
    return resized;
}

static void *expat_allocate(size_t size)
{
    return resize(NULL, size);
}

static void deallocate(void *memory)
{
    rmi_library_free((void *)current->allocator, memory);
}

rm_result rmi_expat_open(rmi_expat *expat, const rm_allocator *allocator)
{
    static const XML_Memory_Handling_Suite memory = {expat_allocate, resize, deallocate};
    *expat = (rmi_expat){.allocator = allocator};
    RMI_ASSERT(!current);
    current = expat;
    expat->parser = XML_ParserCreate_MM("UTF-8", &memory, NULL);
    if (!expat->parser) {
        current = NULL;
        return rm_fail(RM_ERR_NO_MEMORY, "no memory for an XML parser");
    }
    return RM_OK;
}

void rmi_expat_close(rmi_expat *expat)
{
    XML_ParserFree(expat->parser);
    current = NULL;
}
