/* What the parts of the program share. Written for 1.0, and never to be changed. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <resmgr/resmgr.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect((condition), #condition, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == RM_OK)
#define SAME(a, b) EXPECT(strcmp((a), (b)) == 0)
#define UPDATE_UNTIL(rm, condition)                                                                                    \
    for (long long deadline = seconds() + 120; update_unless((rm), (condition), deadline);)                            \
    (void)0

void expect(bool holds, const char *condition, const char *file, int line);
long long seconds(void);
/* Runs a frame and returns true, unless it is done. */
bool update_unless(rm_manager *rm, bool done, long long deadline);
bool has_module(const char *name);

/* A file for rm_mount_memory. */
rm_memory_file text_file(const char *name, const char *text);
void write_file(const char *path, const char *text);
const char *text_of(rm_manager *rm, rm_handle handle);
void expect_text(rm_manager *rm, const char *name, const char *text);

/* Each part gets a new manager, and leaves nothing held. */
void use_resources(rm_manager *rm);
void use_levels(rm_manager *rm);
void use_files(rm_manager *rm);
void use_content(rm_manager *rm);
/* This one makes its own managers, since it saves and starts again. */
void play_first_game(uint32_t workers);

#endif
