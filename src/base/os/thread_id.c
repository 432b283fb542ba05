/* Telling threads, and the stacks that run on them, apart. */
#include "base/os/atomic.h"
#include "base/os/thread.h"

#if defined(_MSC_VER)
#include <intrin.h>
#endif

/* The system's own ids will not do: it gives that of a thread which has ended to the next one. */
uintptr_t rmi_thread_id(void)
{
    static RMI_ATOMIC(uintptr_t) last_id;
    static RMI_THREAD_LOCAL uintptr_t id;
    if (!id)
        id = rmi_atomic_fetch_add(&last_id, 1) + 1;
    return id;
}

/* Not the address of a local variable, which AddressSanitizer may move to the heap. */
uintptr_t rmi_stack_position(void)
{
#if defined(_MSC_VER)
    return (uintptr_t)_AddressOfReturnAddress();
#else
    return (uintptr_t)__builtin_frame_address(0);
#endif
}
