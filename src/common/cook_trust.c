/* Whether the file that this thread is cooking is trusted. */
#include "common/cook_trust.h"

#include "base/os/thread.h"

static RMI_THREAD_LOCAL bool cooking_trusted;

void rmi_set_cooking_trusted(bool trusted)
{
    cooking_trusted = trusted;
}

bool rmi_cooking_trusted(void)
{
    return cooking_trusted;
}
