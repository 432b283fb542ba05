/* Resources that do what their files say, and a journal of all that happens to them.
 *
 * A file is a list of commands with ';' between them:
 *
 *     value N      the node's value                    size N     its block has N bytes
 *     hard NAME    a dependency; also optional, soft   use        waits for those so far, and adds their values
 *     read NAME    adds the first number in a file     part NAME  offers itself as a part of type `part`
 *     gate         passes the gate                     fail       fails with RM_ERR_CORRUPT
 *     linger       passes the gate, then stops if it has been cancelled
 *     stall N      its finalize asks for N more calls  refuse     its finalize fails
 *
 * A name that ends in ".gpu" is of type `gpu`, whose finalize makes a copy, and any other of type `node`. The journal
 * has a line for each callback and event: "load a", "done a" (its loader's end),
 * "unload a", "finalize a.gpu", "dispose a.gpu", "lose a.gpu",
 * "ready a", "failed a", "reloaded a", "evicted a". */
#ifndef NODES_H
#define NODES_H

#include "support.h"

#include <sched.h>
#include <stdatomic.h>

#define NODE_DEPENDENCIES 8

typedef struct node {
    char name[24];
    int value;
    int stalls;
    bool refuses, finalized;
    size_t count;
    rm_handle dependencies[NODE_DEPENDENCIES];
} node;

typedef struct world {
    fixture *f;
    rm_manager *rm;
    rm_type node, gpu, part;
    test_gate gate;
    pthread_t main_thread;
    _Atomic uint64_t now_us;     /* the cache's clock */
    _Atomic int wakes;           /* calls of the config's wake, if it is world_wake */
    _Atomic int live;            /* nodes loaded and not unloaded, plus those finalized and not disposed of */
    _Atomic int main_unloads;    /* unloads that ran on the main thread */
    _Atomic int foreign_uploads; /* finalizes and disposes that didn't */
    bool quiet;                  /* keeps no journal, for tests with many nodes */
    void (*on_event)(struct world *w, const rm_event *event);
    const struct watching *watching; /* see watched.h */
    rm_handle marker;
    int marks;
    pthread_mutex_t mutex;
    char *journal;
    size_t journal_length;
} world;

int world_setup(void **state);
int world_teardown(void **state); /* fails the test unless every node was freed exactly once */
/* Starts again with another config, or with more in the two types' descs. Each may be NULL. */
void world_restart(world *w, const rm_config *config, const rm_type_desc *node_desc, const rm_type_desc *gpu_desc);
size_t world_destroy_manager(world *w);
void world_wake(void *user);

#define IN_EACH_WORLD(test) EACH_WORKERS_CASE(test, world_setup, world_teardown)
#define IN_THREADED_WORLDS(test)                                                                                       \
    WORKERS_CASE(test, 1, world_setup, world_teardown), WORKERS_CASE(test, 4, world_setup, world_teardown)
#define IN_WORLD(test, workers) WORKERS_CASE(test, workers, world_setup, world_teardown)

void put(world *w, const char *name, const char *commands);
rm_type type_of_name(const world *w, const char *name);
/* The test releases what it takes. The fixture releases what it holds. */
rm_handle take(world *w, const char *name);
rm_handle take_async(world *w, const char *name);
rm_handle hold(world *w, const char *name);
rm_handle hold_async(world *w, const char *name);
/* Loads it and releases it, so that it is cached. */
void visit_once(world *w, const char *name);
int value_of(world *w, rm_handle handle);
/* Calls rm_update that many times, each until it has nothing left to do. */
void run_updates(world *w, int count);

size_t times(world *w, const char *line);
/* The names on the lines that start with a verb, in order, with a space after each. Valid until the next call. */
const char *journal_names(world *w, const char *verb);
void clear_journal(world *w);
void assert_before(world *w, const char *first, const char *second);

/* ---- Nodes on any manager, with no world: no journal, gate or parts, and dependencies are of the node's own type ----
 */

/* The loader. user is the world, or NULL. */
rm_result load_node(rm_load *load, void *user);
/* Registers "node" with the fixture in *state, with a finalize step, and cached for ever. Writes each "name=commands"
 * up to a NULL. */
fixture *with_nodes(void **state, ...);
rm_type node_type(rm_manager *rm);
/* Acquires a node, which must load. */
rm_handle take_node(rm_manager *rm, const char *name);

/* Sanitizers make the largest cases too slow, and find their faults in smaller ones. */
#define SCALED(count) (SANITIZED ? (count) / 20 : (count))

#endif
