/* A small game, written from the manual of 1.0 alone. It is never to be changed. */
#include "program.h"

/* A monster's file has its health, and a room's has the name of the monster that lives there. */
struct monster {
    uint32_t health;
};

struct room {
    rm_handle monster;
};

struct game {
    rm_manager *rm;
    rm_type monster, room;
};

static rm_result restore_monster(rm_load *load, rm_reader *reader, void *user)
{
    (void)user;
    struct monster *monster = rm_load_alloc(load, sizeof *monster);
    if (!monster)
        return RM_ERR_NO_MEMORY;
    monster->health = rm_read_u32(reader);
    rm_load_set_data(load, monster, 0);
    return rm_reader_status(reader);
}

static rm_result load_monster(rm_load *load, void *user)
{
    rm_reader reader = rm_reader_over(rm_load_bytes(load));
    return restore_monster(load, &reader, user);
}

static rm_result save_monster(rm_writer *writer, const void *data, void *user)
{
    (void)user;
    rm_write_u32(writer, ((const struct monster *)data)->health);
    return rm_writer_status(writer);
}

static rm_result load_room(rm_load *load, void *user)
{
    (void)user;
    rm_bytes file = rm_load_bytes(load);
    char *name = rm_load_scratch(load, file.size + 1);
    struct room *room = rm_load_alloc(load, sizeof *room);
    if (!name || !room)
        return RM_ERR_NO_MEMORY;
    memcpy(name, file.data, file.size);
    name[file.size] = '\0';
    room->monster = rm_load_depend(load, rm_find_type(rm_load_manager(load), "monster"), name);
    rm_load_set_data(load, room, 0);
    return RM_OK;
}

static struct game start_game(uint32_t workers)
{
    static const rm_memory_file files[] = {
        {"monsters/bat.mon", "\x05\0\0\0", 4},
        {"rooms/cave.room", "monsters/bat.mon", 16},
        {"rooms/pit.room", "monsters/rat.mon", 16},
    };
    rm_manager *rm = rm_create(&(rm_config){.workers = workers, .log_level = RM_LOG_ERROR});
    EXPECT(rm != NULL);
    EXPECT(rm_mount_memory(rm, files, 3, NULL).bits != 0);

    rm_type_desc monster_desc = {.name = "monster", .save = save_monster, .restore = restore_monster};
    rm_type monster = rm_register_type(rm, &monster_desc);
    rm_type room = rm_register_type(rm, &(rm_type_desc){.name = "room"});
    rm_register_loader(rm, &(rm_loader_desc){.type = monster, .extensions = "mon", .load = load_monster});
    rm_register_loader(rm, &(rm_loader_desc){.type = room, .extensions = "room", .load = load_room});
    return (struct game){rm, monster, room};
}

static uint32_t health_in(rm_manager *rm, rm_handle room_handle)
{
    const struct room *room = rm_get(rm, room_handle);
    const struct monster *monster = room ? rm_get(rm, room->monster) : NULL;
    return monster ? monster->health : 0;
}

/* The pit needs a rat, which only the mod has. The mod also makes the bat stronger. */
static void play_with_a_mod(struct game game)
{
    rm_manager *rm = game.rm;
    rm_bank world = rm_bank_create(rm, "world", RM_ANY_TYPE);
    rm_group rooms = rm_group_create(rm, world, "rooms");
    OK(rm_group_load_glob(rm, rooms, RM_ANY_TYPE, "rooms/*"));
    EXPECT(rm_group_wait(rm, rooms, RM_FOREVER) == RM_ERR_DEPENDENCY);
    rm_progress progress = rm_group_progress(rm, rooms);
    EXPECT(progress.total == 3 && progress.ready == 2 && progress.failed == 1 && progress.fraction >= 1);

    rm_handle cave = rm_locate(rm, (rm_locator){.resource = rm_hash_name("Rooms/Cave.room")});
    rm_handle pit = rm_locate(rm, (rm_locator){.resource = rm_hash_name("rooms/pit.room")});
    EXPECT(health_in(rm, cave) == 5 && rm_status(rm, pit) == RM_ERR_DEPENDENCY);

    static const rm_memory_file mod[] = {{"bat.mon", "\x09\0\0\0", 4}, {"rat.mon", "\x02\0\0\0", 4}};
    EXPECT(rm_mount_memory(rm, mod, 2, &(rm_mount_desc){.at = "monsters"}).bits != 0);
    EXPECT(rm_mounts_of(rm, "monsters/bat.mon", NULL, 0) == 2);
    UPDATE_UNTIL(rm, health_in(rm, cave) == 9 && health_in(rm, pit) == 2);
    OK(rm_group_wait(rm, rooms, RM_FOREVER));
    OK(rm_bank_destroy(rm, world));
}

static rm_locator tame_a_bat_and_save(struct game game)
{
    rm_manager *rm = game.rm;
    rm_handle pet = rm_acquire_ex(rm, &(rm_request){.type = game.monster, .name = "monsters/bat.mon", .unique = true});
    struct monster *monster = rm_edit(rm, pet);
    EXPECT(monster != NULL);
    monster->health += 100;

    rm_bank party = rm_bank_create(rm, "party", game.monster);
    rm_group pets = rm_group_create(rm, party, "pets");
    OK(rm_group_add(rm, pets, pet));
    OK(rm_release(rm, pet));
    EXPECT(rm_release(rm, pet) == RM_ERR_STALE);
    rm_locator locator = rm_locator_of(rm, pets, pet);
    OK(rm_bank_save(rm, party, "party.rmbank"));
    OK(rm_bank_destroy(rm, party));
    return locator;
}

/* With the mod gone, wild bats are weak again, and the pet is as it was saved. */
static void resume(struct game game, rm_locator locator)
{
    rm_manager *rm = game.rm;
    rm_bank party = rm_bank_load(rm, "party.rmbank");
    OK(rm_group_wait(rm, rm_group_find(rm, party, "Pets"), RM_FOREVER));
    const struct monster *pet = rm_get(rm, rm_locate(rm, locator));
    EXPECT(pet && pet->health == 109);

    rm_handle cave = rm_acquire(rm, game.room, "rooms/cave.room");
    EXPECT(health_in(rm, cave) == 5);
    OK(rm_release(rm, cave));
    EXPECT(rm_get_stats(rm, RM_ANY_TYPE).resident == 3);
    EXPECT(rm_collect(rm) == 2);
    OK(rm_bank_destroy(rm, party));
}

void play_first_game(uint32_t workers)
{
    struct game game = start_game(workers);
    play_with_a_mod(game);
    rm_locator pet = tame_a_bat_and_save(game);
    EXPECT(rm_destroy(game.rm) == 0);

    game = start_game(workers);
    resume(game, pet);
    EXPECT(rm_destroy(game.rm) == 0);
}
