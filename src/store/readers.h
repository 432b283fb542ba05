/* The index from a file to what was made from it, so that a change costs what it affects and not what is resident.
 *
 * Most resources read only the file of their own name. The name index finds those, so they take no room here. This
 * index has the rest: every input that is on record (inputs.h), and the variants, whose key is more than their name.
 * For each mount it also knows where to look for what came from that mount. Every function needs the store's lock. */
#ifndef RMI_STORE_READERS_H
#define RMI_STORE_READERS_H

#include "base/big_map.h"
#include "base/list.h"
#include "vfs/vfs.h"

#define RMI_SLOTS_PER_RUN 64
#define RMI_RUN_WORDS 256

typedef struct rmi_inputs rmi_inputs;
typedef struct rmi_resource rmi_resource;

/* A name that has readers on record: a file's, or a virtual name's choice. */
typedef struct rmi_read_name {
    rmi_link link; /* among the files, or among the choices */
    rm_id id;      /* rmi_name_id, or rmi_choice_id */
    rmi_link inputs;
    uint64_t scan; /* the last scan that came across it, so that none checks it twice */
    bool is_choice;
    char name[];
} rmi_read_name;

/* One use of a name. */
typedef struct rmi_input {
    rmi_read_name *name;
    rmi_link of_name, of_mount;
    /* It belongs either to a set of inputs, or to a variant that read only its own file. */
    rmi_inputs *owner;
    struct rmi_input *next; /* in that set, the latest first */
    rmi_resource *variant;
    rmi_origin origin;    /* the file that the name led to; for a virtual name, the stamp is its target's hash */
    rm_type virtual_type; /* 0 for a file */
    bool pending;         /* the file was still being downloaded */
    bool unsteady;        /* a second read came from another mount, so any check counts it as changed */
    char virtual_name[];  /* in full, with its default */
} rmi_input;

/* What came from one mount. */
typedef struct rmi_mount_readers {
    rmi_link inputs;
    /* A bit for each run of slots in which a resource has ever read from it. */
    uint64_t runs[RMI_RUN_WORDS];
} rmi_mount_readers;

/* A place in one of the lists that stays valid while the lock is released. It goes from the newest item to the oldest,
 * so it never meets those added meanwhile. */
typedef struct rmi_reader_cursor {
    rmi_link link;
    rmi_link *list, *at;
} rmi_reader_cursor;

typedef struct rmi_readers {
    const rm_allocator *allocator;
    rmi_big_map names[2]; /* id -> rmi_read_name: of files, and of choices */
    rmi_link files, choices;
    rmi_big_map first_variants; /* a file's id -> one variant that reads it; most files have no second */
    rmi_big_map other_variants; /* any further variant's address -> its rmi_input */
    rmi_map mounts;             /* a mount's bits -> rmi_mount_readers */
    rmi_link cursors;
} rmi_readers;

void rmi_readers_init(rmi_readers *readers, const rm_allocator *allocator);
/* It has no inputs or variants left. */
void rmi_readers_free(rmi_readers *readers);

static inline rmi_read_name *rmi_readers_find(const rmi_readers *readers, rm_id id, bool is_choice)
{
    return rmi_big_map_get(&readers->names[is_choice], id);
}

/* A zeroed input, listed under its name. virtual_type is 0 for a file. NULL without memory. */
rmi_input *rmi_input_create(rmi_readers *readers, const char *name, rm_id id, rm_type virtual_type);
void rmi_input_destroy(rmi_readers *readers, rmi_input *input);
/* Sets its origin, and lists it under that mount if the mount has been noted. */
void rmi_input_set_origin(rmi_readers *readers, rmi_input *input, rmi_origin origin);

/* Makes a variant findable by its own file. False without memory. */
bool rmi_readers_add_variant(rmi_readers *readers, rmi_resource *variant, const char *name, rm_id id);
/* Does nothing to one that was never added. */
void rmi_readers_remove_variant(rmi_readers *readers, rmi_resource *variant, rm_id id);

/* Notes that the resource in a slot has read from a mount. False without memory. */
bool rmi_readers_note_mount(rmi_readers *readers, rm_mount mount, uint32_t slot);
/* The first slot from `slot` on, and before `end`, whose resource may have read from the mount; else `end`. */
uint32_t rmi_readers_next_slot(const rmi_readers *readers, rm_mount mount, uint32_t slot, uint32_t end);
/* For a mount that is gone. */
void rmi_readers_forget_mount(rmi_readers *readers, rm_mount mount);

/* The list is `files`, `choices` or a mount's `inputs`. Every cursor is closed, which may be done more than once. */
void rmi_cursor_open(rmi_readers *readers, rmi_reader_cursor *cursor, rmi_link *list);
/* NULL at the end. */
rmi_link *rmi_cursor_next(rmi_reader_cursor *cursor);
void rmi_cursor_close(rmi_reader_cursor *cursor);

#endif
