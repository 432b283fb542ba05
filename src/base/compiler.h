/* What C11 compilers spell differently. */
#ifndef RMI_BASE_COMPILER_H
#define RMI_BASE_COMPILER_H

#if defined(_MSC_VER)
#define RMI_THREAD_LOCAL __declspec(thread)
#else
#define RMI_THREAD_LOCAL _Thread_local
#endif

#endif
