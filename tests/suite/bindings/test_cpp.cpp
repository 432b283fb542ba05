/* The C++ header's manager, handles and loaders. It is built with -fno-exceptions -fno-rtti, and again with both on. */
#include "cpp_fixture.hpp"

using resmgr::Load;
using resmgr::Manager;
using resmgr::Ref;
using resmgr::Unique;
using resmgr::View;

struct Weapon {
    Counted counted;
    int damage = 0;
};

/* The vtable and the first base both move the Weapon away from the start of a Sword. */
struct Engraved {
    virtual ~Engraved() = default;
    std::string motto = "a motto too long for the string's own buffer";
};

struct Sword : Engraved, Weapon {
};

struct Sabre : Sword {
};

struct alignas(256) Matrix {
    explicit Matrix(float value) : first(value)
    {
    }
    Matrix(Matrix &&) = delete;
    float first;
};

struct Texture {
    Counted counted;
    std::string uploaded;
    int *losses;

    void device_lost()
    {
        ++*losses;
    }
};

RM_DECLARE_RESOURCE(Weapon, "weapon");
RM_DECLARE_RESOURCE(Matrix, "matrix");

template <> struct resmgr::Resource<Sword> {
    static constexpr const char *name = "sword";
    using Base = Weapon;
};

template <> struct resmgr::Resource<Sabre> {
    static constexpr const char *name = "sabre";
    using Base = Sword;
};

template <> struct resmgr::Resource<Texture> {
    static constexpr const char *name = "texture";
    using Decoded = Note;
};

static_assert(std::is_convertible_v<Ref<Sabre>, Ref<Weapon>> && !std::is_convertible_v<Ref<Weapon>, Ref<Sword>>);
static_assert(!std::is_constructible_v<Ref<Note>, Ref<Weapon>>);
static_assert(!std::is_copy_constructible_v<Unique<Note>> && std::is_nothrow_move_constructible_v<Unique<Note>>);
static_assert(std::is_same_v<decltype(Ref<Note>().get()), const Note *>);
static_assert(std::is_same_v<decltype(Unique<Note>().get()), Note *>);

template <class T> static void add_weapon_loader(Manager &manager)
{
    assert_ok(manager.register_loader<T>(nullptr, [](Load<T> &load) {
        T weapon;
        weapon.damage = static_cast<int>(load.bytes().size);
        return weapon;
    }));
}

/* ---- The manager ---- */

static void a_manager_destroys_itself_once_however_it_was_moved(void **state)
{
    counting_allocator memory;
    rm_config config{};
    config.workers = workers_of(state);
    config.allocator = counting_allocator_init(&memory);
    {
        Manager first(config);
        Manager second(config);
        Unique<Note> note = first.adopt(std::make_unique<Note>(Note{"kept"}));
        assert_int_not_equal(second.type<rm_text>(), 0);

        second = std::move(first);
        assert_string_equal(note->text.c_str(), "kept");
        assert_ptr_equal(note.manager(), static_cast<rm_manager *>(second));
        assert_string_equal(rm_type_name(second, second.type<rm_text>()), "text");
    }
    assert_int_equal(Counted::alive, 0);
    assert_all_freed(&memory);
}

static void a_built_in_type_needs_no_registering(void **state)
{
    World world(state);
    Ref<rm_text> text = world.manager.acquire<rm_text>(std::string("a.note"));
    assert_string_equal(text->chars, "alpha");
    assert_true(world.manager.acquire_id<rm_text>(rm_intern(world.manager, "a.note")) == text);
    assert_int_equal(world.manager.acquire<rm_bytes>("a.note")->size, 5);
}

static void a_hosts_type_is_not_taken_for_the_built_in_one_of_its_name(void **state)
{
    World world(state);
    rm_type_desc own{};
    own.name = "image";
    assert_int_not_equal(rm_register_type(world.manager, &own), 0);
    assert_true(world.manager.acquire<rm_image>("a.note").is_null());
    assert_result(rm_last_result(), RM_ERR_EXISTS);
}

static void a_type_that_was_never_added_gives_a_null_reference_and_its_name(void **state)
{
    World world(state);
    Ref<Weapon> weapon = world.manager.acquire<Weapon>("a.note");
    assert_result(rm_last_result(), RM_ERR_NOT_FOUND);
    assert_contains(rm_last_message(), "weapon");
    assert_true(weapon.is_null() && !weapon && !weapon.get());
    assert_result(weapon.wait(), RM_ERR_STALE);
    assert_true(weapon.as<Sword>().is_null());
}

static void acquiring_what_is_resident_allocates_nothing(void **state)
{
    World world(state);
    Ref<Note> note = world.manager.acquire<Note>("a.note");
    size_t before = counting_allocator_counts(&world.f->memory).allocations;
    assert_true(world.manager.acquire<Note>("a.note") == note);
    assert_int_equal(counting_allocator_counts(&world.f->memory).allocations, before);
}

/* ---- Handles ---- */

static void a_copy_retains_and_a_move_steals(void **state)
{
    World world(state);
    Ref<Note> first = world.manager.acquire<Note>("a.note");
    View<Note> view = first;
    Ref<Note> copy = first;
    assert_int_equal(view.refcount(), 2);

    Ref<Note> moved = std::move(first);
    assert_true(first.is_null()); /* NOLINT(bugprone-use-after-move): that is what is tested */
    Ref<Note> &same = moved;
    moved = same;
    moved = std::move(same);
    assert_int_equal(view.refcount(), 2);

    copy = world.manager.acquire<Note>("b.note");
    assert_int_equal(view.refcount(), 1);
    assert_ok(rm_release(world.manager, moved.detach()));
    assert_true(!view && Ref<Note>(view).is_null());
    assert_int_equal(world.manager.collect(), 1);
}

static void references_to_one_resource_are_equal_and_hash_alike(void **state)
{
    World world(state);
    std::unordered_set<Ref<Note>> hashed;
    std::map<Ref<Note>, int> ordered;
    for (const char *name : {"a.note", "A.NOTE", "b.note", "./a.note"}) {
        hashed.insert(world.manager.acquire<Note>(name));
        ordered[world.manager.acquire<Note>(name)]++;
    }
    assert_int_equal(hashed.size(), 2);
    assert_int_equal(ordered[world.manager.acquire<Note>("a.note")], 3);
    assert_true(world.manager.acquire<Note>("a.note") != world.manager.acquire<Note>("b.note"));
    assert_true(world.manager.acquire<Note>("../outside") == Ref<Note>());
}

static void a_recast_finds_a_base_that_is_not_at_the_start_of_the_object(void **state)
{
    World world(state);
    add_weapon_loader<Sabre>(world.manager);
    add_weapon_loader<Weapon>(world.manager);
    Ref<Sabre> sabre = world.manager.acquire<Sabre>("a.note");
    Ref<Weapon> weapon = sabre;
    assert_int_equal(weapon->damage, 5);
    assert_ptr_equal(weapon.get(), static_cast<const Weapon *>(sabre.get()));
    assert_ptr_not_equal(weapon.get(), sabre.get());
    assert_contains(weapon.as<Sword>()->motto.c_str(), "a motto");
    assert_true(weapon.as<Sabre>() == sabre);
    assert_int_equal(sabre.refcount(), 2);

    Ref<Weapon> club = world.manager.acquire<Weapon>("b.note");
    assert_true(club.as<Sword>().is_null());
    assert_contains(rm_last_message(), "sword");
}

static void a_recast_is_checked_before_the_resource_has_loaded(void **state)
{
    World world(state);
    add_weapon_loader<Sabre>(world.manager);
    add_weapon_loader<Sword>(world.manager);
    Ref<Weapon> sabre = world.manager.acquire_async<Sabre>("a.note");
    Ref<Weapon> sword = world.manager.acquire_async<Sword>("a.note");
    assert_result(sabre.status(), RM_PENDING);
    assert_true(sabre.as<Sword>() == sabre);
    assert_true(sword.as<Sabre>().is_null());
}

static void a_recast_knows_the_base_of_a_type_that_c_code_registered(void **state)
{
    World world(state);
    rm_type_desc desc{};
    desc.name = "sabre";
    desc.base = world.manager.register_type<Sword>();
    assert_int_equal(rm_type_base(world.manager, rm_register_type(world.manager, &desc)), desc.base);
    assert_int_equal(rm_type_base(world.manager, world.manager.type<Weapon>()), 0);
    assert_int_equal(rm_type_base(world.manager, 200), 0);
    assert_result(rm_last_result(), RM_ERR_ARGUMENT);

    add_weapon_loader<Sabre>(world.manager);
    Ref<Weapon> sabre = world.manager.acquire_async<Sabre>("a.note");
    assert_result(sabre.status(), RM_PENDING);
    assert_true(sabre.as<Sword>() == sabre);
}

static void a_placeholder_shows_until_the_data_is_there_and_cannot_be_edited(void **state)
{
    const Sword loading, failed;
    World world(state);
    add_weapon_loader<Sword>(world.manager);
    assert_ok(world.manager.set_placeholders(&loading, &failed));

    Ref<Sword> sword = world.manager.acquire_async<Sword>("a.note");
    assert_ptr_equal(sword.get(), &loading);
    assert_ptr_equal(world.manager.acquire<Sword>("missing").get(), &failed);
    assert_false(static_cast<bool>(world.manager.acquire_unique<Sword>("missing")));
    assert_ok(sword.wait());
    assert_int_equal(sword->damage, 5);
}

static void editing_a_unique_copy_leaves_the_shared_one_alone(void **state)
{
    World world(state);
    Ref<Note> shared = world.manager.acquire<Note>("a.note");
    Unique<Note> mine = world.manager.acquire_unique<Note>("a.note");
    mine->text += ", edited";
    assert_string_equal(shared->text.c_str(), "alpha");

    Ref<Note> frozen = std::move(mine).share();
    assert_string_equal(frozen->text.c_str(), "alpha, edited");
    assert_int_equal(frozen.refcount(), 1);
}

static void clone_by_copy_makes_a_unique_copy_without_the_loader(void **state)
{
    World world(state);
    rm_type_desc desc{};
    desc.clone = resmgr::clone_by_copy<Sword>;
    assert_int_not_equal(world.manager.register_type<Sword>(desc), 0);
    add_weapon_loader<Sword>(world.manager);
    Ref<Sword> shared = world.manager.acquire<Sword>("a.note");
    scratch_write_text(world.f->folder, "a.note", "a longer file");

    Unique<Weapon> mine = world.manager.acquire_unique<Sword>("a.note");
    assert_int_equal(mine->damage++, 5);
    assert_int_equal(shared->damage, 5);
    assert_int_equal(Counted::alive, 2);
}

static void an_adopted_object_is_found_by_name_and_a_refused_one_stays_the_callers(void **state)
{
    World world(state);
    auto sword = std::make_unique<Sword>();
    Unique<Sword> adopted = world.manager.adopt(std::move(sword), "forged");
    adopted->damage = 9;
    assert_int_equal(Ref<Weapon>(world.manager.acquire<Sword>("forged"))->damage, 9);

    auto twin = std::make_unique<Sword>();
    assert_true(world.manager.adopt(std::move(twin), "forged").is_null());
    assert_result(rm_last_result(), RM_ERR_EXISTS);
    assert_true(!sword && twin); /* NOLINT(bugprone-use-after-move): that is what is tested */
}

/* ---- Loaders ---- */

static void a_loaders_captures_live_as_long_as_the_manager(void **state)
{
    World world(state);
    auto loader = [bonus = std::make_unique<int>(100), counted = Counted()](Load<Weapon> &load) {
        load.emplace()->damage = *bonus + std::atoi(load.param("level", "0"));
    };
    assert_ok(world.manager.register_loader<Weapon>("note", std::move(loader)));
    rm_request request{};
    request.name = "a.note";
    request.params = "level=7";
    assert_int_equal(world.manager.acquire<Weapon>(request)->damage, 107);
    assert_int_equal(world.manager.acquire<Weapon>("a.note")->damage, 100);
}

static void an_object_that_cannot_move_is_made_in_place_and_aligned(void **state)
{
    World world(state);
    assert_ok(world.manager.register_loader<Matrix>("note", [](Load<Matrix> &) { return Matrix(2); }));
    for (const char *name : {"a.note", "b.note"}) {
        Ref<Matrix> matrix = world.manager.acquire<Matrix>(name);
        assert_true(matrix->first == 2);
        assert_int_equal(reinterpret_cast<uintptr_t>(matrix.get()) % 256, 0);
    }
}

static void a_failed_load_destroys_every_object_that_it_made(void **state)
{
    World world(state);
    assert_ok(world.manager.register_loader<Note>("bad", [](Load<Note> &load) {
        load.emplace("first");
        load.emplace("second");
        (load.fail)(RM_ERR_CORRUPT, "100% %s wrong");
        return Note{"third"};
    }));
    scratch_write_text(world.f->folder, "c.bad", "");
    Ref<Note> note = world.manager.acquire<Note>("c.bad");
    assert_result(note.status(), RM_ERR_CORRUPT);
    assert_contains(note.message(), "100% %s wrong");
    UPDATE_UNTIL(world.manager, Counted::alive == 0);
}

static void a_loader_that_makes_nothing_is_told_so(void **state)
{
    World world(state);
    assert_ok(world.manager.register_loader<Weapon>("note", [](Load<Weapon> &) {}));
    Ref<Weapon> weapon = world.manager.acquire<Weapon>("a.note");
    assert_result(weapon.status(), RM_ERR_ARGUMENT);
    assert_contains(weapon.message(), "made no object");
}

static void a_loader_keeps_its_object_while_it_waits_for_a_dependency(void **state)
{
    World world(state);
    assert_ok(world.manager.register_loader<Note>("link", [](Load<Note> &load) {
        View<Note> target = load.depend<Note>(std::string(load.text()));
        if (!load.object()) {
            load.emplace("see ");
            load.set_extra_bytes(100000);
            return RM_PENDING;
        }
        load.object()->text += load.get(target)->text;
        return RM_OK;
    }));
    scratch_write_text(world.f->folder, "c.link", "./b.note");
    Ref<Note> note = world.manager.acquire<Note>("c.link");
    assert_ok(note.status());
    assert_string_equal(note->text.c_str(), "see beta");
    assert_true(rm_get_stats(world.manager, world.manager.type<Note>()).bytes > 100000);
}

static void a_dependency_of_an_unknown_type_fails_the_load(void **state)
{
    World world(state);
    assert_ok(world.manager.register_loader<Weapon>("note", [](Load<Weapon> &load) {
        load.depend<Matrix>("b.note");
        return Weapon();
    }));
    Ref<Weapon> weapon = world.manager.acquire<Weapon>("a.note");
    assert_result(weapon.status(), RM_ERR_NOT_FOUND);
    assert_contains(weapon.message(), "matrix");
}

static void a_reload_replaces_the_object_and_destroys_the_old_one(void **state)
{
    World world(state);
    Ref<Note> note = world.manager.acquire<Note>("a.note");
    uint32_t revision = note.revision();
    scratch_write_text(world.f->folder, "a.note", "omega");
    assert_ok(note.reload());
    UPDATE_UNTIL(world.manager, note.revision() != revision && Counted::alive == 1);
    assert_string_equal(note->text.c_str(), "omega");
}

static void finalize_turns_what_was_decoded_into_the_object_on_the_main_thread(void **state)
{
    int losses = 0;
    World world(state);
    auto upload = [&losses, main = pthread_self()](Load<Texture> &load, Note &decoded) {
        if (!pthread_equal(pthread_self(), main) || decoded.text == "beta")
            (load.fail)(RM_ERR_LIMIT, "the device is full");
        return Texture{{}, std::move(decoded.text), &losses};
    };
    assert_int_not_equal(world.manager.register_type<Texture>(upload), 0);
    assert_ok(world.manager.register_loader<Texture>("note", load_note));

    Ref<Texture> texture = world.manager.acquire<Texture>("a.note");
    assert_string_equal(texture->uploaded.c_str(), "alpha");
    assert_result(world.manager.acquire<Texture>("b.note").status(), RM_ERR_LIMIT);
    UPDATE_UNTIL(world.manager, Counted::alive == 1);

    assert_ok(rm_device_lost(world.manager, world.manager.type<Texture>()));
    assert_ok(texture.wait());
    assert_string_equal(texture->uploaded.c_str(), "alpha");
    assert_int_equal(losses, 1);
}

static void no_failed_allocation_leaks_a_callback_or_an_object(void **state)
{
    bool loaded = false;
    for (size_t allowed = 0; !loaded; allowed++) {
        fixture_restart(static_cast<fixture *>(*state), nullptr, nullptr);
        World world(state);
        counting_allocator_refuse(&world.f->memory, allowed, 1);
        rm_result result =
            world.manager.register_loader<Sword>("note", [counted = Counted()](Load<Sword> &) { return Sword(); });
        if (result == RM_OK) {
            Ref<Sword> sword = world.manager.acquire<Sword>("a.note");
            result = sword.is_null() ? rm_last_result() : sword.status();
        }
        loaded = counting_allocator_counts(&world.f->memory).refused == 0;
        if (loaded || result != RM_OK)
            assert_result(result, loaded ? RM_OK : RM_ERR_NO_MEMORY);
    }
}

static const resmgr::Enlisted enlisted_matrices([](Manager &manager) {
    return manager.register_loader<Matrix>("note", [](Load<Matrix> &) { return Matrix(3); });
});

static void enlisted_loaders_apply_only_on_request_and_while_they_exist(void **state)
{
    World world(state);
    assert_true(world.manager.acquire<Matrix>("a.note").is_null());
    {
        resmgr::Enlisted passing([](Manager &) { return RM_ERR_UNSUPPORTED; });
        assert_result(resmgr::Enlisted::apply_all(world.manager), RM_ERR_UNSUPPORTED);
    }
    assert_ok(resmgr::Enlisted::apply_all(world.manager));
    assert_true(world.manager.acquire<Matrix>("a.note")->first == 3);
}

static void a_loader_charges_pools_and_moves_between_levels(void **state)
{
    World world(state);
    rm_pool vram = world.manager.create_pool("vram"), audio = world.manager.create_pool("audio");
    assert_ok(world.manager.register_loader<Weapon>(nullptr, [=](Load<Weapon> &load) {
        const size_t bytes[] = {400, 100, 25};
        Weapon weapon;
        weapon.damage = static_cast<int>(load.choose_detail(vram, bytes));
        if (const Weapon *shown = load.previous())
            weapon.damage += 10 * shown->damage;
        load.charge(audio, 7);
        return weapon;
    }));
    Ref<Weapon> weapon = world.manager.acquire<Weapon>("a.note");
    assert_true(weapon.detail() == 2 && world.manager.stats(vram).bytes == 25 && world.manager.stats(audio).bytes == 7);
    assert_ok(weapon.charge(audio, 9));
    assert_int_equal(world.manager.stats(audio).bytes, 9);
    assert_ok(world.manager.set_budget(vram, 300));
    assert_ok(weapon.want_detail(0));
    assert_ok(world.manager.update(RM_FOREVER));
    assert_true(weapon.detail() == 1 && weapon->damage == 21);
    assert_result(View<Weapon>().want_detail(0), RM_ERR_STALE);
}

int main()
{
    const CMUnitTest tests[] = {
        WITH_EACH_WORKER_COUNT(a_manager_destroys_itself_once_however_it_was_moved),
        WITH_MANAGER(a_built_in_type_needs_no_registering),
        WITH_MANAGER(a_hosts_type_is_not_taken_for_the_built_in_one_of_its_name),
        WITH_MANAGER(a_type_that_was_never_added_gives_a_null_reference_and_its_name),
        WITH_MANAGER(acquiring_what_is_resident_allocates_nothing),
        WITH_EACH_MANAGER(a_copy_retains_and_a_move_steals),
        WITH_MANAGER(references_to_one_resource_are_equal_and_hash_alike),
        WITH_EACH_MANAGER(a_recast_finds_a_base_that_is_not_at_the_start_of_the_object),
        WITH_MANAGER(a_recast_is_checked_before_the_resource_has_loaded),
        WITH_MANAGER(a_recast_knows_the_base_of_a_type_that_c_code_registered),
        WITH_MANAGER(a_placeholder_shows_until_the_data_is_there_and_cannot_be_edited),
        WITH_EACH_MANAGER(editing_a_unique_copy_leaves_the_shared_one_alone),
        WITH_EACH_MANAGER(clone_by_copy_makes_a_unique_copy_without_the_loader),
        WITH_EACH_MANAGER(an_adopted_object_is_found_by_name_and_a_refused_one_stays_the_callers),
        WITH_EACH_MANAGER(a_loaders_captures_live_as_long_as_the_manager),
        WITH_MANAGER(an_object_that_cannot_move_is_made_in_place_and_aligned),
        WITH_EACH_MANAGER(a_failed_load_destroys_every_object_that_it_made),
        WITH_MANAGER(a_loader_that_makes_nothing_is_told_so),
        WITH_EACH_MANAGER(a_loader_keeps_its_object_while_it_waits_for_a_dependency),
        WITH_MANAGER(a_dependency_of_an_unknown_type_fails_the_load),
        WITH_EACH_MANAGER(a_reload_replaces_the_object_and_destroys_the_old_one),
        WITH_EACH_MANAGER(finalize_turns_what_was_decoded_into_the_object_on_the_main_thread),
        WITH_MANAGER(a_loader_charges_pools_and_moves_between_levels),
        WITH_MANAGER(no_failed_allocation_leaks_a_callback_or_an_object),
        WITH_MANAGER(enlisted_loaders_apply_only_on_request_and_while_they_exist),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
