/* RMI_ASSERT states an invariant of the library's own code. It is left out under NDEBUG, so that a shipped
 * game never aborts. Bad input and bad arguments get an error instead. */
#ifndef RMI_BASE_ASSERT_H
#define RMI_BASE_ASSERT_H

#ifndef NDEBUG
#include <assert.h>
#define RMI_ASSERTIONS 1
#define RMI_ASSERT(condition) assert(condition)
#else
#define RMI_ASSERTIONS 0
#define RMI_ASSERT(condition) ((void)sizeof(!(condition)))
#endif

#endif
