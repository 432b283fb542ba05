/* Registering the built-in types, beside the host's own. */
#include "support.h"

static const struct {
    const char *name;
    rm_type (*register_type)(rm_manager *rm);
} builtins[] = {
    {"blob", rm_register_blob},         {"text", rm_register_text},          {"image", rm_register_image},
    {"sound", rm_register_sound},       {"rm.texture", rm_register_texture},
#if RMI_HAS_XML
    {"manifest", rm_register_manifest},
#endif
};
#define BUILTIN_COUNT (sizeof builtins / sizeof *builtins)

static void one_call_registers_them_all_once(void **state)
{
    fixture *f = *state;
    rm_type text = rm_register_text(f->rm);
    assert_ok(rm_register_builtin_types(f->rm));
    assert_ok(rm_register_builtin_types(f->rm));
    assert_int_equal(rm_find_type(f->rm, "text"), text);
    for (size_t i = 0; i < BUILTIN_COUNT; i++) {
        rm_type type = rm_find_type(f->rm, builtins[i].name);
        assert_int_not_equal(type, 0);
        assert_int_equal(builtins[i].register_type(f->rm), type);
    }
    assert_result(rm_register_builtin_types(NULL), RM_ERR_ARGUMENT);
}

static void a_hosts_type_of_the_same_name_is_never_taken_over(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "a.txt", "<Resource/>");
    for (size_t i = 0; i < BUILTIN_COUNT; i++) {
        fixture_restart(f, NULL, NULL);
        rm_type own = rm_register_type(f->rm, &(rm_type_desc){.name = builtins[i].name});
        assert_int_equal(builtins[i].register_type(f->rm), 0);
        assert_result(rm_last_result(), RM_ERR_EXISTS);
        assert_contains(rm_last_message(), builtins[i].name);
        assert_result(rm_register_builtin_types(f->rm), RM_ERR_EXISTS);

        rm_handle handle = rm_acquire(f->rm, own, "a.txt");
        assert_result(rm_status(f->rm, handle), RM_ERR_NO_LOADER);
        assert_ok(rm_release(f->rm, handle));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(one_call_registers_them_all_once),
        WITH_MANAGER(a_hosts_type_of_the_same_name_is_never_taken_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
