/* The model test: players make random moves on a manager, and a model says what must come of them.
 *
 * A game is a number of rounds. In a round each player makes moves on a thread of its own, and checks each answer as
 * far as it is certain at that moment. Then the manager is brought to rest, and an audit compares all that it has with
 * the model: what the players hold, what the files say, and a ledger of all the data that loaders have made.
 *
 * Each game leaves out some moves and features, so that rare states are not always swept away by common moves. */
#ifndef MODEL_H
#define MODEL_H

#include "base/list.h"
#include "dice.h"
#include "support.h"

#include <stdatomic.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct game game;
typedef struct player player;

/* ---- subjects.c: what can be asked for ---- */

enum { FILES = 12, NAME_SIZE = 48 };

/* A GPU is finalized on main and a TEXTURE on a queue. A SCRIPT derives from NODE, and is loaded on main. */
typedef enum kind { NODE, GPU, SCRIPT, TEXTURE, PART, KINDS } kind;

/* Each file has one subject of each form. A VARIANT has params or a mimetype; only adopting makes the last two. */
typedef enum form { PLAIN, VARIANT, PIECE, VIRTUAL, MADE, NAMELESS, FORMS } form;

typedef struct subject {
    uint8_t form, file;
} subject;

/* A handle, and what it was given for. */
typedef struct item {
    rm_handle handle;
    subject subject;
    bool unique, adopted;
} item;

extern const char *const kind_names[KINDS];

bool same_subject(subject a, subject b);
kind kind_of(subject s);
bool is_alias(subject s); /* it shows another's data */
bool derives_from(kind derived, kind base);
bool has_default(subject virtual_one);
const char *file_name(size_t file);
const char *name_of(subject s);
/* One of the ways to ask for it; the plainest if spelling is 0. name is room for the text. */
rm_request request_for(const game *g, subject s, size_t spelling, char name[NAME_SIZE]);
item item_of(const rm_resource_info *info);
/* Asks the manager what a handle that is held stands for. */
item identify(game *g, rm_handle handle);

/* ---- files.c: the mounts, and the recipes in their files ---- */

enum { NEEDS = 3, SOURCES = 3, MEMORY_LAYER = SOURCES, FOLDER_LAYER, ARCHIVE_LAYER, LAYERS };

typedef enum flaw { FLAWLESS, FAILS_AT_ONCE, FAILS_AT_LAST, FAILS_TO_FINALIZE } flaw;

typedef struct need {
    subject subject;
    uint8_t kind; /* an rm_depend_kind */
} need;

/* Whether the dependency's failure is its holder's. */
static inline bool is_hard(need n)
{
    return n.kind != RM_DEPEND_OPTIONAL && n.kind != RM_DEPEND_SOFT;
}

/* The bytes of a file, which tell the loader what to do. */
typedef struct recipe {
    uint32_t serial; /* no two are the same; 0 if there is no file */
    uint16_t padding, extra_bytes;
    uint8_t file, flaw, stalls, side_file, need_count;
    need needs[NEEDS];
    bool reads_side_file, keeps_bytes, has_part;
    bool lazy;     /* only its finalize looks at the dependencies */
    bool replaces; /* its finalize makes new data */
} recipe;

typedef struct layer {
    rm_mount mount; /* zeroed while it is not mounted */
    int priority;
    uint32_t order; /* of mounting */
    recipe files[FILES];
    bool changed[FILES], remote[FILES], wanted[FILES]; /* of a source: to report; to download; being downloaded */
} layer;

recipe roll_recipe(game *g, uint64_t *dice, size_t file);
rm_mount mount_layer(game *g, size_t index, int priority);
void write_to_folder(game *g, const char *name, const recipe *r);
void write_archive_layer(game *g, uint64_t *dice);
bool has_unreported_changes(game *g);

/* ---- things.c: the types and their callbacks ---- */

/* The data of every resource. It is in the game's ledger from its making to its unload. */
typedef struct thing {
    rmi_link link;
    game *game;
    uint64_t id;
    kind kind;
    recipe recipe;
    uint32_t side_serial;
    size_t bytes;
    rm_handle handles[NEEDS];
    const struct thing *used[NEEDS]; /* what rm_load_get gave */
    uint32_t input_serials[NEEDS];   /* of the data that each RM_DEPEND_INPUT had */
    size_t charge;                   /* to its pool */
    uint32_t level;
    int stalls;
    bool uploading; /* it is the state of a finalize that has neither succeeded nor been cancelled */
    bool variant, finalized;
    _Atomic bool disposed, lost;
    _Atomic uint32_t mark; /* what rm_edit changes */
    uint64_t reached;      /* by the audit with this number */
} thing;

extern const thing placeholders[2]; /* while loading; after failing */
extern _Thread_local bool is_main_thread, is_render_thread;

void register_kinds(game *g);
thing *make_thing_to_adopt(game *g, size_t file);
void free_adopted_thing(void *data, void *user);
bool has_hooks_to_save(kind k);
bool can_clone(kind k);
bool is_finalized(kind k);

/* ---- predictions.c: what the files and choices lead to ---- */

typedef struct outlook {
    recipe recipe; /* the winning one, for a subject that is loaded from a file */
    uint32_t side_serial;
    need needs[NEEDS];
    size_t need_count;
    rm_result faults[3]; /* that it may have of its own, whatever its dependencies do */
    size_t fault_count;
} outlook;

/* The mounted layers that have a file, the winner first. */
size_t layers_with(const game *g, size_t file, const layer *out[LAYERS]);
recipe winning_recipe(const game *g, size_t file);
outlook outlook_of(const game *g, subject s);
/* Whether a load of it must succeed. */
bool is_sound(const game *g, subject s);
bool may_fail_with(const game *g, subject s, rm_result result);
/* Whether it is sound, and nothing that it is made from has been stirred since the last audit. */
bool is_calm(const game *g, subject s);
/* The serial in the data of a subject that is sound. */
uint32_t serial_shown(const game *g, subject s);

/* ---- Players ---- */

enum { PLAYERS = 4, HELD = 14, PINS = 3, STREAMS = 2, BANKS = 2, GROUPS = 3, MEMBERS = 96, JOURNAL_LINES = 48 };

typedef struct group_model {
    rm_group handle;
    size_t name;
    int priority;
    item members[MEMBERS];
    size_t count;
} group_model;

typedef struct bank_model {
    rm_bank handle; /* zeroed if there is none */
    kind takes;     /* KINDS: any */
    group_model groups[GROUPS];
    size_t count;
} bank_model;

typedef struct saved_member {
    rm_locator locator;
    uint32_t serial, mark; /* of one that is saved whole */
} saved_member;

typedef struct pin_model {
    rm_pin *pin;
    item item;
    const thing *thing;
    uint64_t id;
} pin_model;

typedef struct stream_model {
    rm_stream *stream;
    recipe contents;
    size_t at;
} stream_model;

struct player {
    game *game;
    rm_manager *rm;
    size_t number; /* 0 plays on the main thread */
    uint64_t dice;
    item held[HELD]; /* one for each reference */
    size_t held_count;
    item past[8]; /* some that it has released */
    pin_model pins[PINS];
    stream_model streams[STREAMS];
    bank_model banks[BANKS];
    bank_model saved; /* what its file has */
    saved_member saved_members[GROUPS][MEMBERS];
    size_t saved_place;
    const char *path;
    bool nested; /* it is inside on_event or a visit */
    char journal[JOURNAL_LINES][112];
    size_t journal_count;
};

static inline size_t pick(player *p, size_t sides)
{
    return roll(&p->dice, sides);
}

static inline bool one_in(player *p, size_t sides)
{
    return pick(p, sides) == 0;
}

/* ---- moves_*.c ---- */

enum {
    MAIN_ONLY = 1,
    OUTERMOST = 2 | MAIN_ONLY, /* and not inside on_event or a visit */
    ESSENTIAL = 4,             /* no game leaves it out */
    LOCKED = 8                 /* it is made under the game's `changing` */
};

typedef struct move {
    const char *name;
    bool (*play)(player *p); /* false if there was nothing to do it to */
    size_t weight;
    unsigned rules;
} move;

/* clang-format off */
#define MOVE(function, weight, rules) {#function, function, weight, rules}
/* clang-format on */

/* Each ends with a zeroed one. */
extern const move reference_moves[], data_moves[], frame_moves[], file_moves[], bank_moves[], saving_moves[],
    tool_moves[], pool_moves[];

subject pick_subject(player *p);
/* One of its references, or of its groups' members. False if it has none. */
bool pick_item(player *p, item *out);
size_t references_to(const player *p, rm_handle handle);
size_t memberships_of(const player *p, rm_handle handle);
/* Checks a handle that was just given for a request, and says what it stands for. */
item check_given(player *p, rm_handle handle, subject s, bool unique);
item acquire_item(player *p, subject s, bool unique, bool async);
void release_held(player *p, size_t place);
const char *bank_name(const player *p, size_t place);
void check_bank(player *p, size_t place);
void destroy_bank_at(player *p, size_t place);
void stir(game *g, size_t file);         /* FILES: all of them. Takes the lock. */
void lose_device_of(game *g, kind lost); /* KINDS: of both that are finalized */
void deal_files(player *p);
void unmount_all(player *p);

/* ---- events.c: what the manager tells of each handle ---- */

enum { RESOURCES = 2048 };

typedef struct history {
    rm_handle handle;
    rm_event_kind last_event;
    rm_result last_result;
    bool kept_for_ever;
    bool approved;     /* the eviction hook saw it, and had no veto */
    uint64_t thing_id; /* these two: as at the last audit */
    uint32_t revision;
} history;

history *history_of(game *g, rm_handle handle);
void on_event(rm_manager *rm, const rm_event *event, void *user);
void on_eviction(rm_eviction *candidates, size_t count, rm_evict_reason reason, void *user);

/* ---- rest.c, census.c and audit.c ---- */

typedef struct entry {
    item item;
    rm_result status;
    bool has_message, cached;
    bool reached; /* for any one walk */
    uint32_t references;
    size_t bytes;
    rm_mount mount;
    const thing *shown; /* by rm_get */
    rm_hold holds[NEEDS + 1];
    size_t hold_count;
    size_t group_holders, resource_holders, old_holders;
} entry;

typedef struct census {
    entry entries[RESOURCES];
    size_t count;
} census;

void treat_as_large(game *g);
bool has_failed_to_move(game *g, rm_handle handle);
void answer_wakes(game *g);
void bring_to_rest(game *g);
void expect_no_lock(game *g); /* for callbacks; it can tell only where there is one thread */
void take_census(game *g, census *c);
entry *entry_of(census *c, rm_handle handle);
void audit(game *g);
void audit_contents(game *g, census *c);
void audit_holds(game *g, census *c);
void audit_garbage(game *g, census *c); /* after rm_collect */

/* ---- pools.c ---- */

enum { POOLS = 2 };

void charge_thing(rm_load *load, thing *t);
void audit_pools(game *g);
void stir_wished(game *g);

/* ---- game.c ---- */

typedef struct features {
    bool flaws;      /* files may be broken */
    bool cycles;     /* hard and optional dependencies may lead anywhere, and not only to later files */
    bool rings;      /* there are soft dependencies */
    bool aliases;    /* there are parts and virtual resources */
    bool odd_copies; /* and unique copies of them, which keep data alive that the ledger can't trace */
    bool scarce;     /* the allocator of two types runs out, so that any load may have to evict, or fail */
    bool downloads, stand_ins;
} features;

struct game {
    uint64_t seed;
    rm_config config;
    rm_manager *rm;
    counting_allocator memory;
    scratch_folder *folder;
    const char *files_path, *json_path, *archive_path, *choices_path;
    rm_type types[KINDS];
    rm_queue queue;
    rm_pool pools[POOLS];
    features features;
    uint8_t deck[512]; /* the numbers of this era's moves, each as often as its weight */
    size_t deck_size;
    player players[PLAYERS];
    size_t player_count;
    bool has_renderer;      /* during rounds, the queue has a thread of its own */
    _Atomic bool rendering; /* it has now */

    /* A player holds `changing` through a change and the call that tells the manager of it. The sources' callbacks take
     * only `shelf`, so a layer is changed under both. */
    pthread_mutex_t changing, shelf;
    layer layers[LAYERS];
    uint32_t mountings;
    subject choices[2][FILES]; /* for each virtual, in each rm_preference_layer; NAMELESS if there is none */
    bool stirred[FILES];       /* since the last audit, something has given its subjects a reason to reload */

    pthread_mutex_t ledger;
    rmi_link things;
    uint64_t things_made;

    _Atomic uint32_t serials;
    _Atomic size_t arena_bytes;
    _Atomic uint64_t now_us;
    _Atomic int wakes, open_files, open_sources, open_zones, players_busy;
    _Atomic bool copies_stirred; /* since the last audit, there was a reason for a unique copy to reload */
    _Atomic bool wished[FILES];  /* since the manager was last empty */

    /* The main thread's. */
    size_t pool_budgets[POOLS];
    size_t budgets[KINDS + 1]; /* the last is the manager's, as in keep_ms */
    uint32_t keep_ms[KINDS + 1];
    bool has_placeholders[KINDS];
    bool has_hook, hook_bypassed, resting, reacts, has_trace, attached;
    char first_racer; /* of the two loads in a race of priorities, whose loader was called */
    size_t spare_loaders, eras;
    history histories[RESOURCES];
    size_t history_count;
    uint64_t outcomes, evictions, audits; /* the first two as events have told them */
    census census;
};

/* Whether one player has the manager to itself, and whether nothing happens in it between that player's calls. */
static inline bool is_solo(const game *g)
{
    return g->player_count == 1;
}

static inline bool is_still(const game *g)
{
    return is_solo(g) && g->config.workers == 0;
}

game *begin_game(uint64_t seed, uint32_t workers, size_t players);
/* An era has its own files, features and moves. It ends in the middle of whatever is going on. */
void play_era(game *g, size_t rounds);
/* Gives everything back, and checks that the manager is empty. */
void clear_game(game *g);
void end_game(game *g);
void play_game(uint64_t seed, uint32_t workers, size_t players);
void play_nested_move(player *p);

/* ---- journal.c: failures, and what was exercised ---- */

typedef enum sight {
    SAW_FAILED_RELOAD,
    SAW_CYCLE,
    SAW_FAILED_DEPENDENCY,
    SAW_RECOVERY,
    SAW_RING,
    SAW_OLD_DATA,
    SAW_STAND_IN,
    SAW_CLONE,
    SAW_RESTORE,
    SAW_LOST_DATA,
    SAW_DOWNLOAD,
    SAW_VETO,
    SAW_EVICTION_BY_AGE,
    SAW_EVICTION_BY_BUDGET,
    SAW_EVICTION_FOR_MEMORY,
    SAW_NO_MEMORY,
    SAW_CACHE_KEEP,
    SAW_CALM,
    SAW_INPUT,
    SAW_CANCELLED_UPLOAD,
    SAW_MOVE,
    SAW_SHORT_POOL,
    SAW_NESTED_MOVE,
    SAW_DESTROY_WHILE_LOADING,
    SIGHTS
} sight;

/* Any thread may fail, so a failure doesn't go through cmocka: it prints the seed and the journals, and exits. */
#define EXPECT(condition) ((condition) ? (void)0 : fail_game(__FILE__, __LINE__, "expected %s", #condition))
#define EXPECT_RESULT(actual, expected) expect_result(actual, expected, #actual, __FILE__, __LINE__)
#define EXPECT_OK(actual) EXPECT_RESULT(actual, RM_OK)
/* For a call that fails by giving zero. */
#define EXPECT_REFUSAL(given, expected) EXPECT_RESULT((given) ? RM_OK : rm_last_result(), expected)

_Noreturn void fail_game(const char *file, int line, const char *format, ...) RM_PRINTF(3, 4);
void expect_result(rm_result actual, rm_result expected, const char *call, const char *file, int line);
/* Makes a crash, a sanitizer's report or a round that hangs print this game's seed and journals too. NULL ends that. */
void watch_game(game *g);
void set_verbose(void);
void note(player *p, const char *format, ...) RM_PRINTF(2, 3);
void note_item(player *p, const char *verb, item it);
void note_audited(item it);
void remark(const char *format, ...) RM_PRINTF(1, 2); /* only when verbose; any thread */
void saw(sight s);
const move *move_at(size_t number); /* NULL after the last */
void count_move(size_t number);
uint64_t moves_made(void);
/* Prints each move that was never made and each sight that was never seen, and returns how many there are. */
size_t report_unexercised(void);

/* ---- soak.c ---- */

void play_soak_era(game *g);
int soak(uint64_t seed, unsigned seconds);

#endif
