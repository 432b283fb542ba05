/* A saved bank: it loads whole or leaves nothing, and what loads can be saved and loaded again. An input is the part
 * between the header and the checksum, since few would get past those; it is also parsed as it is. */
#include "fuzz.h"

#include "bank/saved.h"
#include "base/os/file.h"

#include <resmgr/resmgr.h>

#define HEADER_SIZE (RMI_BANK_SIZE_OFFSET + 8)

static char payload;

static rm_result save(rm_writer *writer, const void *data, void *user)
{
    (void)data, (void)user;
    rm_write_u32(writer, 1);
    return RM_OK;
}

static rm_result restore(rm_load *load, rm_reader *reader, void *user)
{
    (void)user;
    rm_read_u32(reader);
    rm_load_set_data(load, &payload, 0);
    return rm_reader_status(reader);
}

/* Nothing is mounted, so no URL of an input is ever opened. */
static rm_manager *make_manager(void)
{
    rm_manager *rm = rm_create(&(rm_config){.log_level = RM_LOG_ERROR});
    FUZZ_CHECK(rm_register_type(rm, &(rm_type_desc){.name = "note"}));
    FUZZ_CHECK(rm_register_type(rm, &(rm_type_desc){.name = "weapon", .save = save, .restore = restore}));
    FUZZ_CHECK(rm_register_blob(rm) && rm_register_text(rm) && rm_register_image(rm) && rm_register_sound(rm));
    return rm;
}

static const char *write_sealed(const uint8_t *body, size_t size)
{
    rmi_bank_image image = {0};
    rm_write_bytes(&image.file, RMI_BANK_MAGIC, RMI_BANK_MAGIC_SIZE);
    rm_write_u32(&image.file, RMI_BANK_VERSION);
    rm_write_u64(&image.file, 0);
    rm_write_bytes(&image.file, body, size);
    FUZZ_CHECK(rmi_bank_image_seal(&image) == RM_OK);
    const char *path = fuzz_scratch_file(image.file.data, image.file.size);
    rm_writer_free(&image.file);
    return path;
}

static bool check_name(const char *name, void *user)
{
    (void)user;
    FUZZ_CHECK(*name && *name != '/');
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    rmi_saved_bank raw = {0};
    rmi_saved_bank_parse(&allocator, (rm_bytes){data, size}, &raw);
    rmi_saved_bank_free(&allocator, &raw);

    const char *path = write_sealed(data, size);
    if (rm_list_bank_files(path, NULL, check_name, NULL) != RM_OK)
        return 0;
    rm_manager *rm = make_manager();
    rm_bank bank = rm_bank_load(rm, path);
    size_t groups = rm_bank_groups(rm, bank, NULL, 0);
    if (!bank.bits) {
        FUZZ_CHECK(rm_banks(rm, NULL, 0) == 0 && rm_get_stats(rm, RM_ANY_TYPE).pending == 0);
    } else if (rm_bank_save(rm, bank, path) == RM_OK) {
        FUZZ_CHECK(rm_bank_destroy(rm, bank) == RM_OK);
        bank = rm_bank_load(rm, path);
        FUZZ_CHECK(bank.bits && rm_bank_groups(rm, bank, NULL, 0) == groups);
    }
    FUZZ_CHECK(rm_destroy(rm) == 0);
    return 0;
}

static void add_bank_as_seed(rm_manager *rm, rm_bank bank)
{
    FUZZ_CHECK(rm_bank_save(rm, bank, fuzz_scratch_path()) == RM_OK);
    rm_allocator allocator = rmi_allocator_or_default(NULL);
    char *file;
    size_t size;
    FUZZ_CHECK(rmi_read_whole_file(&allocator, fuzz_scratch_path(), UINT32_MAX, &file, &size) == RM_OK);
    fuzz_add_seed(file + HEADER_SIZE, size - HEADER_SIZE - RMI_BANK_CHECKSUM_SIZE);
    rmi_free(&allocator, file, size + 1);
}

/* Their restore hooks are parsers too. */
static void add_seeds_of_ready_made_types(rm_manager *rm)
{
    static const int16_t samples[4] = {1, 2, 3, 4};
    static rm_bytes blob = {samples, sizeof samples};
    static rm_text text = {"words", 5};
    static rm_image image = {.width = 2, .height = 1, .format = RM_PIXELS_RGBA8, .pixels = samples, .size = 8};
    static rm_sound sound = {.sample_rate = 8000, .channels = 2, .frames = 2, .samples = samples};
    const char *types[] = {"blob", "text", "image", "sound"};
    void *data[] = {&blob, &text, &image, &sound};
    for (size_t i = 0; i < 4; i++) {
        rm_bank bank = rm_bank_create(rm, types[i], RM_ANY_TYPE);
        rm_handle own = rm_adopt(rm, rm_find_type(rm, types[i]), NULL, data[i], 0, NULL, NULL);
        FUZZ_CHECK(rm_group_add(rm, rm_group_create(rm, bank, "all"), own) == RM_OK);
        add_bank_as_seed(rm, bank);
    }
}

void fuzz_make_seeds(void)
{
    rm_manager *rm = make_manager();
    rm_type note = rm_find_type(rm, "note"), weapon = rm_find_type(rm, "weapon");
    rm_bank bank = rm_bank_create(rm, "hero", RM_ANY_TYPE);
    rm_group bag = rm_group_create(rm, bank, "bag"), hand = rm_group_create(rm, bank, "hand");
    rm_handle own[] = {rm_adopt(rm, weapon, "wand", &payload, 0, NULL, NULL),
                       rm_adopt(rm, weapon, NULL, &payload, 0, NULL, NULL)};
    rm_group_add_many(rm, bag, own, 2);
    rm_group_add(rm, hand, own[1]);
    rm_group_load(rm, bag, note, "virtual/map(cave(https://example.invalid/cave))");
    rm_group_load_ex(rm, hand, &(rm_request){.type = note, .name = "book", .params = "a=1", .part = "page"});
    add_bank_as_seed(rm, bank);
    add_seeds_of_ready_made_types(rm);
    rm_destroy(rm);
}
