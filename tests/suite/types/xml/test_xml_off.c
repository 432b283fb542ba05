/* A build without Expat says so, and keeps its virtual resources. */
#include "support.h"

static void whatever_would_read_xml_names_the_option(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "pack.xml", "<Resource name='pack'><Moviepack/></Resource>");
    assert_int_equal(rm_register_manifest(f->rm), 0);
    assert_result(rm_last_result(), RM_ERR_UNSUPPORTED);
    assert_result(rm_apply_moviepack(f->rm, "pack.xml"), RM_ERR_UNSUPPORTED);
    assert_contains(rm_last_message(), "RESMGR_XML");
    assert_result(rm_install(f->rm, "pack.xml", &(rm_install_desc){.folder = scratch_path(f->folder, "user")}),
                  RM_ERR_UNSUPPORTED);
    assert_ok(rm_apply_moviepack(f->rm, NULL));
}

static void virtual_resources_still_work(void **state)
{
    fixture *f = *state;
    scratch_write_text(f->folder, "mine.txt", "mine");
    rm_type text = rm_register_text(f->rm);
    assert_ok(rm_set_virtual(f->rm, text, "sign", "mine.txt"));
    const rm_text *sign = rm_get(f->rm, fixture_hold(f, rm_acquire(f->rm, text, "virtual/sign")));
    assert_string_equal(sign->chars, "mine");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_MANAGER(whatever_would_read_xml_names_the_option),
        WITH_MANAGER(virtual_resources_still_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
