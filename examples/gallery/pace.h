/* What a game's platform layer would offer: a clock, a sleep, and whether anybody is watching. */
#ifndef GALLERY_PACE_H
#define GALLERY_PACE_H

#include <stdbool.h>

double now_seconds(void);
void sleep_until(double seconds);
bool stderr_is_a_terminal(void);

#endif
