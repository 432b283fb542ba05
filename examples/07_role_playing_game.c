/* A small role-playing game, in two sittings with a saved bank between them. Dialogue is shared, weapons are unique
 * copies that are upgraded, and spells are made in code. Shared weapons lie in a buddy arena, copies in a free list.
 *
 *     07_role_playing_game SAVE_FILE
 */
#include <resmgr/resmgr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PHYSICAL, FIRE, ICE, ELEMENTS };
static const char *const element_names[ELEMENTS] = {"physical", "fire", "ice"};

typedef struct weapon {
    char title[32];
    uint32_t damage[ELEMENTS];
} weapon;

typedef struct spell {
    uint32_t charges;
} spell;

typedef struct game {
    rm_manager *rm;
    rm_buddy *arena;
    rm_free_list *copies;
    rm_type text, weapon, spell;
} game;

/* ---- Weapons. The type decides which allocator rm_load_alloc uses, so no hook has to. ---- */

static rm_result clone_weapon(rm_load *load, const void *original, void *user)
{
    (void)user;
    weapon *copy = rm_load_alloc(load, sizeof *copy);
    if (!copy)
        return RM_ERR_NO_MEMORY;
    *copy = *(const weapon *)original;
    rm_load_set_data(load, copy, 0);
    return RM_OK;
}

/* The file is a title, then lines such as "fire 4". */
static rm_result load_weapon(rm_load *load, void *user)
{
    rm_bytes file = rm_load_bytes(load);
    char *text = rm_load_scratch(load, file.size + 1);
    if (!text || !file.data)
        return rm_last_result();
    memcpy(text, file.data, file.size);
    text[file.size] = '\0';

    weapon parsed = {0};
    int title_length = (int)strcspn(text, "\r\n");
    (void)snprintf(parsed.title, sizeof parsed.title, "%.*s", title_length, text);
    for (int element = 0; element < ELEMENTS; element++) {
        const char *line = strstr(text + title_length, element_names[element]);
        if (line)
            parsed.damage[element] = (uint32_t)strtoul(line + strlen(element_names[element]), NULL, 10);
    }
    return clone_weapon(load, &parsed, user);
}

static rm_result save_weapon(rm_writer *writer, const void *data, void *user)
{
    (void)user;
    const weapon *saved = data;
    rm_write_string(writer, saved->title);
    rm_write_array(writer, saved->damage, ELEMENTS, sizeof *saved->damage);
    return rm_writer_status(writer);
}

static rm_result restore_weapon(rm_load *load, rm_reader *reader, void *user)
{
    weapon restored = {0};
    (void)snprintf(restored.title, sizeof restored.title, "%s", rm_read_string(reader));
    rm_read_array(reader, restored.damage, ELEMENTS, sizeof *restored.damage);
    return rm_reader_status(reader) == RM_OK ? clone_weapon(load, &restored, user) : rm_last_result();
}

/* ---- Spells have no file and no loader: the game adopts them. ---- */

static rm_result save_spell(rm_writer *writer, const void *data, void *user)
{
    (void)user;
    rm_write_u32(writer, ((const spell *)data)->charges);
    return rm_writer_status(writer);
}

static rm_result restore_spell(rm_load *load, rm_reader *reader, void *user)
{
    (void)user;
    spell *restored = rm_load_alloc(load, sizeof *restored);
    if (!restored)
        return RM_ERR_NO_MEMORY;
    restored->charges = rm_read_u32(reader);
    rm_load_set_data(load, restored, 0);
    return rm_reader_status(reader);
}

static void free_spell(void *data, void *user)
{
    (void)user;
    free(data);
}

/* ---- The game ---- */

static void check(bool succeeded)
{
    if (succeeded)
        return;
    printf("%s\n", rm_last_message());
    exit(1);
}

static game start(void)
{
    game g = {.rm = rm_create(NULL),
              .arena = rm_buddy_create(&(rm_buddy_desc){.size = 64 << 10}),
              .copies = rm_free_list_create(NULL)};
    check(g.rm && g.arena && g.copies && rm_mount_dir(g.rm, "examples/adventure", NULL).bits);
    g.text = rm_register_text(g.rm);
    g.spell = rm_register_type(g.rm, &(rm_type_desc){.name = "spell", .save = save_spell, .restore = restore_spell});
    g.weapon = rm_register_type(g.rm, &(rm_type_desc){.name = "weapon",
                                                      .allocator = rm_buddy_allocator(g.arena),
                                                      .unique_allocator = rm_free_list_allocator(g.copies),
                                                      .clone = clone_weapon,
                                                      .save = save_weapon,
                                                      .restore = restore_weapon});
    check(rm_register_loader(g.rm, &(rm_loader_desc){.type = g.weapon, .load = load_weapon}) == RM_OK);
    return g;
}

static void quit(const game *g, rm_bank hero)
{
    rm_bank_destroy(g->rm, hero);
    rm_destroy(g->rm);
    rm_buddy_destroy(g->arena);
    rm_free_list_destroy(g->copies);
}

static void talk_to_the_smith(const game *g)
{
    rm_handle first = rm_acquire(g->rm, g->text, "dialogue/smith.txt");
    rm_handle again = rm_acquire(g->rm, g->text, "Dialogue/Smith.txt");
    const rm_text *line = rm_get(g->rm, first);
    check(line != NULL);
    printf("Smith: %sTwo listeners share %s.\n", line->chars, rm_handle_equal(first, again) ? "one text" : "nothing");
    rm_release(g->rm, first);
    rm_release(g->rm, again);
}

/* The group holds the copy, so there is no reference to look after. */
static rm_handle pick_up(const game *g, rm_group bag, const char *name)
{
    rm_handle copy = rm_group_load_ex(g->rm, bag, &(rm_request){.type = g->weapon, .name = name, .unique = true});
    check(rm_wait(g->rm, copy, RM_FOREVER) == RM_OK);
    return copy;
}

static rm_handle learn(const game *g, rm_group book, const char *name, uint32_t charges)
{
    spell *made = malloc(sizeof *made);
    check(made != NULL);
    made->charges = charges;
    rm_handle handle = rm_adopt(g->rm, g->spell, name, made, sizeof *made, free_spell, NULL);
    check(rm_group_add(g->rm, book, handle) == RM_OK);
    rm_release(g->rm, handle);
    return handle;
}

static void show_item(const game *g, rm_handle item)
{
    const weapon *w = rm_get_as(g->rm, item, g->weapon);
    const spell *s = rm_get_as(g->rm, item, g->spell);
    if (w)
        printf("%s: %u physical, %u fire, %u ice\n", w->title, (unsigned)w->damage[PHYSICAL], (unsigned)w->damage[FIRE],
               (unsigned)w->damage[ICE]);
    else if (s)
        printf("%s: %u charges\n", rm_name(g->rm, item), (unsigned)s->charges);
}

static void show_group(const game *g, rm_bank hero, const char *name)
{
    rm_group group = rm_group_find(g->rm, hero, name);
    check(rm_group_wait(g->rm, group, RM_FOREVER) == RM_OK);
    rm_handle items[8];
    size_t count = rm_group_handles(g->rm, group, items, 8);
    for (size_t i = 0; i < count && i < 8; i++) {
        printf("%10s  ", name);
        show_item(g, items[i]);
    }
}

/* Returns the locator of the sword in hand: plain data, which a game would keep with the rest of its state. */
static rm_locator play_and_save(const char *path)
{
    game g = start();
    rm_bank hero = rm_bank_create(g.rm, "hero", RM_ANY_TYPE);
    rm_group bag = rm_group_create(g.rm, hero, "bag");
    rm_group book = rm_group_create(g.rm, hero, "spellbook");
    rm_group prepared = rm_group_create(g.rm, hero, "prepared");
    talk_to_the_smith(&g);

    pick_up(&g, bag, "weapons/frost_bow.weapon");
    pick_up(&g, bag, "weapons/sword.weapon");
    rm_handle sword = pick_up(&g, bag, "weapons/sword.weapon");
    weapon *upgraded = rm_edit(g.rm, sword);
    upgraded->damage[FIRE] += 9;
    (void)snprintf(upgraded->title, sizeof upgraded->title, "Ember blade");
    printf("%zu shared weapons in the arena, %zu copies in the free list.\n", rm_buddy_stats(g.arena).blocks,
           rm_free_list_stats(g.copies).blocks);

    learn(&g, book, "heal", 5);
    rm_handle fireball = learn(&g, book, "fireball", 3);
    check(rm_group_move(g.rm, book, prepared, fireball) == RM_OK);
    ((spell *)rm_edit(g.rm, fireball))->charges--;

    rm_locator in_hand = rm_locator_of(g.rm, bag, sword);
    check(rm_bank_save(g.rm, hero, path) == RM_OK);
    quit(&g, hero);
    return in_hand;
}

static void resume(const char *path, rm_locator in_hand)
{
    game g = start();
    rm_bank hero = rm_bank_load(g.rm, path);
    check(hero.bits != 0);
    printf("The next day:\n");
    show_group(&g, hero, "bag");
    show_group(&g, hero, "spellbook");
    show_group(&g, hero, "prepared");
    printf("%10s  ", "in hand");
    show_item(&g, rm_locate(g.rm, in_hand));
    quit(&g, hero);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        printf("usage: %s SAVE_FILE\n", argv[0]);
        return 2;
    }
    resume(argv[1], play_and_save(argv[1]));
    return 0;
}
