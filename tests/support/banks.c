/* The types that the tests of banks share. */
#include "banks.h"

#include "nodes.h"

static rm_result make_weapon(rm_load *load, uint32_t damage)
{
    weapon *made = rm_load_alloc(load, sizeof *made);
    if (!made)
        return RM_ERR_NO_MEMORY;
    made->damage = damage;
    rm_load_set_data(load, made, 0);
    return RM_OK;
}

static rm_result load_weapon(rm_load *load, void *user)
{
    (void)user;
    rm_bytes file = rm_load_bytes(load);
    uint32_t damage = 0;
    for (size_t i = 0; i < file.size; i++)
        damage = damage * 10 + (uint32_t)(((const char *)file.data)[i] - '0');
    return make_weapon(load, damage);
}

static rm_result clone_weapon(rm_load *load, const void *original, void *user)
{
    (void)user;
    return make_weapon(load, ((const weapon *)original)->damage);
}

static rm_result save_weapon(rm_writer *writer, const void *data, void *user)
{
    (void)user;
    uint32_t damage = ((const weapon *)data)->damage;
    rm_write_u32(writer, damage);
    return damage == UNSAVEABLE_DAMAGE ? rm_fail(RM_ERR_LIMIT, "told to refuse") : RM_OK;
}

static rm_result restore_weapon(rm_load *load, rm_reader *reader, void *user)
{
    (void)user;
    uint32_t damage = rm_read_u32(reader);
    return rm_reader_status(reader) == RM_OK ? make_weapon(load, damage) : rm_last_result();
}

test_bank register_bank_types(rm_manager *rm)
{
    test_bank a = {.rm = rm};
    a.note = rm_register_type(rm, &(rm_type_desc){.name = "note"});
    a.weapon = rm_register_type(
        rm, &(rm_type_desc){.name = "weapon", .clone = clone_weapon, .save = save_weapon, .restore = restore_weapon});
    rm_register_loader(rm, &(rm_loader_desc){.type = a.note, .extensions = "note", .load = load_node});
    rm_register_loader(
        rm, &(rm_loader_desc){.type = a.note, .mimetype = "text/note", .subsystem = "plain", .load = load_node});
    rm_register_loader(rm, &(rm_loader_desc){.type = a.note, .load = load_node});
    rm_register_loader(rm, &(rm_loader_desc){.type = a.weapon, .extensions = "wpn", .load = load_weapon});
    return a;
}

test_bank open_test_bank(rm_manager *rm)
{
    test_bank a = register_bank_types(rm);
    a.bank = rm_bank_create(rm, "levels", RM_ANY_TYPE);
    a.group = rm_group_create(rm, a.bank, "caves");
    return a;
}

rm_handle edited_weapon(const test_bank *a, const char *name, uint32_t damage)
{
    rm_handle handle = rm_acquire_ex(a->rm, &(rm_request){.type = a->weapon, .name = name, .unique = true});
    assert_ok(rm_status(a->rm, handle));
    ((weapon *)rm_edit(a->rm, handle))->damage = damage;
    return handle;
}

static void free_weapon(void *data, void *user)
{
    (void)user;
    free(data);
}

rm_handle adopted_weapon(const test_bank *a, const char *name, uint32_t damage)
{
    weapon *made = malloc(sizeof *made);
    assert_non_null(made);
    made->damage = damage;
    rm_handle handle = rm_adopt(a->rm, a->weapon, name, made, sizeof *made, free_weapon, NULL);
    assert_ok(rm_status(a->rm, handle));
    return handle;
}

uint32_t damage_of(const test_bank *a, rm_handle handle)
{
    assert_ok(rm_wait(a->rm, handle, RM_FOREVER));
    return ((const weapon *)rm_get(a->rm, handle))->damage;
}

void assert_members(rm_manager *rm, rm_group group, const char *names)
{
    rm_handle members[32];
    size_t count = rm_group_handles(rm, group, members, 32);
    assert_in_range(count, 0, 32);
    char actual[1024] = "";
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(actual);
        snprintf(actual + length, sizeof actual - length, "%s%s", i ? " " : "", rm_name(rm, members[i]));
    }
    assert_string_equal(actual, names);
}
