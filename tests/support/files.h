/* Looking at a manager's mounted files, for tests of sources. Each helper fails the test if what it expects is not so.
 */
#ifndef TESTS_SUPPORT_FILES_H
#define TESTS_SUPPORT_FILES_H

#include "support.h"

/* An rm_memory_file that holds a string literal. */
/* clang-format off */
#define TEXT_FILE(name, text) {name, text, sizeof(text) - 1}
/* clang-format on */

/* Two accented letters, each as one character and as a letter with a combining accent. */
#define A_COMPOSED "\xC3\xA2"
#define A_DECOMPOSED "a\xCC\x82"
#define E_COMPOSED "\xC3\xA9"
#define E_DECOMPOSED "e\xCC\x81"

/* Streaming the name gives exactly this text. */
void assert_streams_as(rm_manager *rm, const char *name, const char *text);
/* Opening the name fails. rm_last_message is left as that set it. */
void assert_open_fails(rm_manager *rm, const char *name, rm_result expected);
/* rm_list gives these names, in this order, with a blank between each two. */
void assert_lists(rm_manager *rm, const char *glob, const char *names);
/* rm_list_folder gives these children in the same form, with a '/' after each folder. rm_stat agrees on each. */
void assert_children(rm_manager *rm, const char *folder, const char *expected);
size_t count_listed(rm_manager *rm, const char *glob);
/* Fails the test with rm_last_message if the mount is null, and else returns it. */
rm_mount must_mount(rm_mount mount);

#endif
