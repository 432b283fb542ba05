/* A host's own type, which uses all that a loader can. Its data is a text, made as the words of its file say:
 *
 *     +NAME   the text of a recipe that it depends on       ?NAME  an optional dependency, which adds nothing
 *     <NAME   the bytes of a side file                      ~NAME  a soft one
 *     &NAME   as +NAME, but a link                          =NAME  as +NAME, but an input
 *     *WORD   the text of a recipe embedded as that word
 *     #NAME   offers a part of that name, of type "part"    WORD   itself
 *
 * The type is called "recipe" and claims that extension. It is finalized, cloned, saved and restored. */
#ifndef TESTS_FAULTS_RECIPES_H
#define TESTS_FAULTS_RECIPES_H

#include "stage.h"

typedef struct recipe {
    const char *text; /* first, as in an rm_text */
    char chars[120];
} recipe;

rm_type register_recipes(stage *s);
/* Fills assets/. Its cake.recipe gives CAKE, and has the part "slice"; hen.recipe and egg.recipe need each other. */
void write_recipes(stage *s);

#define CAKE "cake(dough(flour,salt),cream(salt))"

#endif
