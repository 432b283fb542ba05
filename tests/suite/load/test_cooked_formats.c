/* A cooked file's format chooses its loader, and a finalize can tell which loader that was. */
#include "generated.h"

/* Every file is cooked, to the format that its folder is named after. */
static rm_result open_cooked(const rm_file_request *request, rm_file_info *info, void **file, void *user)
{
    const char *formats[] = {"bc7", "astc", "unknown"};
    for (size_t i = 0; i < 3; i++) {
        if (strncmp(request->name, formats[i], strlen(formats[i])) == 0)
            info->cooked = formats[i];
    }
    return open_generated(request, info, file, user);
}

static rm_result load_label(rm_load *load, void *user)
{
    const char *format = rm_load_cooked_format(load);
    rm_load_set_data(load, user, 0);
    return !format || strcmp(format, rm_load_loader(load)->cooked) == 0 ? RM_OK : RM_ERR_CORRUPT;
}

static rm_result check_loader(rm_load *load, void *user)
{
    (void)user;
    return rm_load_loader(load)->user == rm_load_data(load) && !rm_load_cooked_format(load) ? RM_OK : RM_ERR_CORRUPT;
}

static const char *loader_for(fixture *f, rm_request request)
{
    rm_handle handle = fixture_hold(f, rm_acquire_ex(f->rm, &request));
    return rm_status(f->rm, handle) == RM_OK ? rm_get(f->rm, handle) : rm_message(f->rm, handle);
}

static void the_format_decides_and_then_the_mimetype_or_the_extension(void **state)
{
    fixture *f = *state;
    generated files = {0};
    rm_source_desc source = {
        .find = find_generated, .open = open_cooked, .read = read_generated, .list = list_generated, .user = &files};
    assert_int_not_equal(rm_mount_source(f->rm, &source, NULL).bits, 0);
    rm_type type = rm_register_type(f->rm, &(rm_type_desc){.name = "texture", .finalize = check_loader});
    rm_loader_desc loaders[] = {
        {.extensions = "dds", .cooked = "bc7", .mimetype = "image/dds", .user = "dds"},
        {.extensions = "ktx2", .cooked = "bc7", .user = "ktx2"},
        {.extensions = "astc", .cooked = "astc", .user = "astc"},
        {.extensions = "png", .user = "png"},
    };
    for (size_t i = 0; i < 4; i++) {
        loaders[i].type = type;
        loaders[i].load = load_label;
        assert_ok(rm_register_loader(f->rm, &loaders[i]));
    }
    assert_string_equal(loader_for(f, (rm_request){.type = type, .name = "plain/a.png"}), "png");
    assert_string_equal(loader_for(f, (rm_request){.type = type, .name = "astc/a.png"}), "astc");
    assert_string_equal(loader_for(f, (rm_request){.type = type, .name = "bc7/a.png"}), "ktx2");
    assert_string_equal(loader_for(f, (rm_request){.type = type, .name = "bc7/a.dds"}), "dds");
    assert_string_equal(loader_for(f, (rm_request){.type = type, .name = "bc7/a.png", .mimetype = "image/dds"}), "dds");
    assert_contains(loader_for(f, (rm_request){.type = type, .name = "unknown/a.png"}), "cooked to \"unknown\"");
    fixture_restart(f, NULL, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {WITH_MANAGER(the_format_decides_and_then_the_mimetype_or_the_extension)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
