/* Tells AddressSanitizer which bytes of an allocator's memory may be touched. Without it, these do nothing. */
#ifndef RMI_MEMORY_POISON_H
#define RMI_MEMORY_POISON_H

#if defined(__SANITIZE_ADDRESS__)
#define RMI_HAS_POISON 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define RMI_HAS_POISON 1
#endif
#endif

/* RMI_TOUCHES_POISON marks the functions that reach the links kept inside free blocks. */
#if defined(RMI_HAS_POISON)
#include <sanitizer/asan_interface.h>
#define rmi_poison(block, size) __asan_poison_memory_region(block, size)
#define rmi_unpoison(block, size) __asan_unpoison_memory_region(block, size)
#if defined(__GNUC__) || defined(__clang__)
#define RMI_TOUCHES_POISON __attribute__((no_sanitize_address))
#else
#define RMI_TOUCHES_POISON __declspec(no_sanitize_address)
#endif
#else
#define rmi_poison(block, size) ((void)(block), (void)(size))
#define rmi_unpoison(block, size) ((void)(block), (void)(size))
#define RMI_TOUCHES_POISON
#endif

#endif
