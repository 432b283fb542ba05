/* Sliced uploads and embedded files, from C++. */
#include "cpp_fixture.hpp"

using namespace resmgr;

struct Texture {
    std::string text;
};

template <> struct resmgr::Resource<Texture> {
    static constexpr const char *name = "texture";
    using Decoded = Note;
};

struct Model {
    View<Note> note;
};

RM_DECLARE_RESOURCE(Model, "model");

struct Progress {
    int *losses;
    std::string uploaded = {};
    Counted counted = {};

    void device_lost()
    {
        ++*losses;
    }
};

static void a_finalize_steps_state_is_destroyed_however_it_ends(void **state)
{
    World world(state);
    int losses = 0, calls = 0;
    world.manager.register_type<Texture>([&](Load<Texture> &load, const Note &note) {
        Progress *progress = load.state<Progress>(&losses);
        calls += load.time_left() == RM_FOREVER && load.loader() && !load.cooked_format();
        progress->uploaded += note.text[progress->uploaded.size()];
        if (progress->uploaded != note.text)
            return RM_PENDING;
        load.emplace(progress->uploaded);
        return RM_OK;
    });
    assert_ok(world.manager.register_loader<Texture>("note", load_note));
    int alive = Counted::alive;
    Ref<Texture> texture = world.manager.acquire_async<Texture>("a.note");
    UPDATE_UNTIL(world.f->rm, (rm_update(world.f->rm, RM_FOREVER), calls > 0));
    assert_ok(rm_device_lost(world.f->rm, RM_ANY_TYPE));
    assert_int_equal(losses, 1);
    assert_ok(rm_wait(world.f->rm, texture.handle(), RM_FOREVER));
    assert_string_equal(texture->text.c_str(), "alpha");
    UPDATE_UNTIL(world.f->rm, Counted::alive == alive);
}

static void a_loader_with_no_file_embeds_bytes_as_a_link(void **state)
{
    World world(state);
    rm_loader_desc desc{};
    desc.no_file = true;
    assert_ok(world.manager.register_loader<Model>(desc, [](Load<Model> &load) {
        return Model{load.depend<Note>("inner.note", rm_bytes{"gamma", 5}, RM_DEPEND_LINK)};
    }));
    Ref<Model> model = world.manager.acquire<Model>("made up");
    assert_ok(model.status());
    assert_string_equal(model->note->text.c_str(), "gamma");
}

static void the_built_in_texture_type_registers_itself(void **state)
{
    World world(state);
    scratch_write_text(world.f->folder, "a.pgm", "P5 2 1 255 xy");
    Ref<rm_texture> texture = world.manager.acquire<rm_texture>("a.pgm");
    assert_ok(texture.status());
    assert_int_equal(texture->levels, 2);
    assert_int_equal(texture->level[1].size, 4);
}

int main()
{
    const CMUnitTest tests[] = {
        WITH_MANAGER(a_finalize_steps_state_is_destroyed_however_it_ends),
        WITH_EACH_MANAGER(a_loader_with_no_file_embeds_bytes_as_a_link),
        WITH_MANAGER(the_built_in_texture_type_registers_itself),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
