/* Ids, groups and saved banks, which must be the same on every platform. */
#include "check.h"

#define WRITTEN_ON_X86_64 FORMATS "saved-bank-1.rmbank"

static void ids_are_those_of_x86_64(stage *s)
{
    (void)s;
    CHECK(rm_hash_name("A") == UINT64_C(0xe6c632b61e964e1f));
    CHECK(rm_hash_name("\\Textures//Größe/./@AZ[`az{/old/../Stone Wall.PNG") == UINT64_C(0x24307a5619e9e956));

    /* Wherever in a vector the character lies that needs work. */
    for (size_t at = 1; at < 70; at++) {
        char plain[80] = "", odd[80];
        memset(plain, 'x', 72);
        memcpy(odd, plain, sizeof odd);
        plain[at] = '/', odd[at] = '\\', odd[at + 1] = 'X';
        CHECK(rm_hash_name(odd) == rm_hash_name(plain));
        odd[at] = '\x1F';
        CHECK(rm_hash_name(odd) == 0);
    }
}

static void a_group_loads_a_glob_and_lets_it_go(stage *s)
{
    for (int i = 0; i < 20; i++) {
        char name[32];
        snprintf(name, sizeof name, "höhle/%02d.txt", i);
        put_text(s, name, name);
    }
    mount_folder(s, (rm_mount_desc){0});
    rm_bank bank = rm_bank_create(s->rm, "levels", s->text);
    rm_group group = rm_group_create(s->rm, bank, "caves");
    CHECK_OK(rm_group_load_glob(s->rm, group, s->text, "höhle/*.txt"));
    rm_group_load(s->rm, group, s->text, "missing.txt");
    UPDATE_UNTIL(s, rm_group_progress(s->rm, group).fraction >= 1);
    rm_progress progress = rm_group_progress(s->rm, group);
    CHECK(progress.total == 21 && progress.ready == 20 && progress.failed == 1);
    CHECK(rm_group_wait(s->rm, group, RM_FOREVER) == RM_ERR_NOT_FOUND);

    rm_handle member = rm_locate(s->rm, (rm_locator){.resource = rm_hash_name("Höhle/07.txt")});
    CHECK(reads(s, member, "höhle/07.txt"));
    CHECK_OK(rm_bank_destroy(s->rm, bank));
    CHECK(rm_status(s->rm, member) == RM_ERR_STALE);
}

/* ---- The saved bank has notes, and weapons that are one number each ---- */

static rm_result set_number(rm_load *load, uint32_t value)
{
    uint32_t *number = rm_load_alloc(load, sizeof *number);
    if (!number)
        return RM_ERR_NO_MEMORY;
    *number = value;
    rm_load_set_data(load, number, 0);
    return RM_OK;
}

static rm_result load_size(rm_load *load, void *user)
{
    (void)user;
    return set_number(load, (uint32_t)rm_load_bytes(load).size);
}

static rm_result save_number(rm_writer *writer, const void *number, void *user)
{
    (void)user;
    rm_write_u32(writer, *(const uint32_t *)number);
    return RM_OK;
}

static rm_result restore_number(rm_load *load, rm_reader *reader, void *user)
{
    (void)user;
    return set_number(load, rm_read_u32(reader));
}

static void check_numbers(stage *s, rm_group group, const uint32_t *expected, size_t count)
{
    rm_handle members[8];
    CHECK_OK(rm_group_wait(s->rm, group, PATIENCE_US));
    CHECK(rm_group_handles(s->rm, group, members, COUNT(members)) == count);
    for (size_t i = 0; i < count; i++)
        CHECK(*(const uint32_t *)rm_get(s->rm, members[i]) == expected[i]);
}

static void check_equal_files(stage *s, const char *one, const char *other)
{
    rm_allocator allocator = rm_get_allocator(s->rm);
    char *data[2];
    size_t size[2];
    CHECK_OK(rmi_read_whole_file(&allocator, one, 4096, &data[0], &size[0]));
    CHECK_OK(rmi_read_whole_file(&allocator, other, 4096, &data[1], &size[1]));
    CHECK(size[0] == size[1] && memcmp(data[0], data[1], size[0]) == 0);
    for (int i = 0; i < 2; i++)
        allocator.free(data[i], size[i] + 1, allocator.user);
}

static void a_bank_saved_on_x86_64_loads_and_saves_to_the_same_bytes(stage *s)
{
    rm_type note = rm_register_type(s->rm, &(rm_type_desc){.name = "note"});
    rm_register_type(s->rm, &(rm_type_desc){.name = "weapon", .save = save_number, .restore = restore_number});
    rm_loader_desc loader = {.type = note, .load = load_size};
    CHECK_OK(rm_register_loader(s->rm, &loader));
    loader.mimetype = "text/note", loader.subsystem = "plain";
    CHECK_OK(rm_register_loader(s->rm, &loader));
    put_text(s, "Map", "four");
    put_text(s, "tiles", "eleven more");
    mount_folder(s, (rm_mount_desc){0});

    rm_bank bank = rm_bank_load(s->rm, WRITTEN_ON_X86_64);
    CHECK(rm_banks(s->rm, NULL, 0) == 1 && rm_bank_get_info(s->rm, bank).groups == 3);
    rm_group bag = rm_group_find(s->rm, bank, "bag");
    CHECK(rm_group_get_info(s->rm, bag).priority == -3);
    check_numbers(s, rm_group_find(s->rm, bank, "caves"), (uint32_t[]){4, 4, 11, 25}, 4);
    check_numbers(s, bag, (uint32_t[]){25, 7, 3}, 3);

    CHECK_OK(rm_bank_save(s->rm, bank, path_of(s, "保存.rmbank")));
    check_equal_files(s, s->path, WRITTEN_ON_X86_64);
    CHECK_OK(rm_bank_destroy(s->rm, bank));
}

const check bank_checks[] = {
    CHECK_THAT(ids_are_those_of_x86_64),
    CHECK_THAT(a_group_loads_a_glob_and_lets_it_go),
    CHECK_THAT(a_bank_saved_on_x86_64_loads_and_saves_to_the_same_bytes),
    {0},
};
