/* An imaginary game: what the manual's fragments of C take for granted. They are compiled against it, never linked. */
#include <resmgr/resmgr.h>
#include <stdio.h>
#include <string.h>

/* ---- What it has made with the library ---- */

extern rm_manager *rm;
extern rm_type image, level, skeleton_type, sprite, texture;
extern rm_handle rock, shader, sword, wall;
extern rm_mount hd, repository, summer;
extern rm_bank levels;
extern rm_group bag, castle, forest, meadow;
extern rm_load *load;
extern rm_bytes file, save;
extern rm_allocator allocator;
extern const rm_xml *root;

/* ---- Its own data ---- */

typedef struct bones bones;
typedef struct gpu_texture gpu_texture;
typedef struct game {
    rm_log_sink *sink;
} game;
typedef struct heights {
    uint16_t at[64][64];
} heights;
typedef struct lump {
    uint64_t start, size;
} lump;
typedef struct material {
    rm_handle albedo;
} material;
typedef struct spell {
    uint32_t charges;
} spell;
struct arena {
    rm_handle floor;
    double height;
};
struct tile_map {
    const char *title;
    size_t tile_count;
    uint16_t tiles[];
};

extern bool playing, rendering;
extern char **argv;
extern int dragon, pixels_on_screen;
extern int16_t buffer[8192], samples[2048];
extern size_t got, sizes[], tile_count, vertex_bytes;
extern uint16_t tiles[];
extern uint32_t count, seen;
extern uint64_t loop_start, resume_at;
extern void *menu, *parsed, *renderer, *wad;
extern FILE *saved_game;

/* ---- Its callbacks ---- */

rm_result load_level(rm_load *load, void *user);
rm_result upload(rm_load *load, void *user);
void drop(void *data, bool device_lost, void *user);
bool add_to_menu(const rm_catalog_entry *entry, void *user);
bool print_entry(const rm_archive_entry *entry, void *user);
rm_result wad_find(const char *name, rm_file_info *info, void *user);
rm_result wad_open(const rm_file_request *request, rm_file_info *info, void **file, void *user);
rm_result wad_read(void *file, uint64_t offset, void *buffer, size_t size, void *user);
rm_result wad_list(const char *folder, bool (*visit)(const char *, uint64_t, void *), void *context, void *user);
void wad_free(void *user);

/* ---- Its other functions ---- */

void add_wall(const char *material, double height);
void decode(const void *bytes, size_t size);
void draw(const void *texture);
void draw_frame(void);
void draw_loading_screen(void);
lump *find_lump_ignoring_case(void *wad, const char *name);
gpu_texture *gpu_create_texture(void *renderer, const rm_texture *file);
gpu_texture *gpu_upload(void *renderer, const rm_image *image);
bool gpu_upload_slice(gpu_texture *texture, const rm_texture *file, const gpu_texture *previous);
void load_the_level(rm_manager *rm);
void menu_add(void *menu, const char *name, const char *author, const char *path);
void play(const int16_t *samples, size_t frames);
void play_a_level(rm_manager *rm);
void play_the_castle(void);
uint64_t profiler_begin(const char *step, const char *name);
void profiler_end(uint64_t token);
bool read_at(void *wad, uint64_t offset, void *buffer, size_t size);
rm_bytes compile_map(rm_cook *cook, rm_bytes map, rm_bytes tiles);
void rebuild_pipeline(const void *shader);
void show_error(const char *message);
void store(const char *format, const void *data, size_t size);
void upload_level(uint32_t vk_format, uint32_t level, const void *data, size_t size);
void ui_row(const char *name, const char *status, uint32_t references, size_t holders, size_t bytes);

/* ---- Its Lua ---- */

#include <lauxlib.h>

extern lua_State *L;
