/* The type "recipe". */
#include "recipes.h"

static rm_result set_recipe(rm_load *load, const char *text)
{
    recipe *made = rm_load_alloc(load, sizeof *made);
    if (!made)
        return RM_ERR_NO_MEMORY;
    (void)snprintf(made->chars, sizeof made->chars, "%s", text);
    made->text = made->chars;
    rm_load_set_data(load, made, 0);
    return RM_OK;
}

static void append(recipe *dish, const void *text, size_t length)
{
    size_t used = strlen(dish->chars);
    (void)snprintf(dish->chars + used, sizeof dish->chars - used, "%.*s", (int)length, (const char *)text);
}

static rm_handle depend_on_word(rm_load *load, const char *word)
{
    rm_request request = {rm_load_type(load), *word == '*' ? "inner.recipe" : word + 1};
    if (*word == '*')
        return rm_load_depend_bytes(load, &request, (rm_bytes){word + 1, strlen(word + 1)}, RM_DEPEND_HARD);
    if (*word == '+')
        return rm_load_depend_ex(load, &request, RM_DEPEND_HARD);
    return rm_load_depend_ex(load, &request, *word == '&' ? RM_DEPEND_LINK : RM_DEPEND_INPUT);
}

/* RM_PENDING for a dependency that has yet to load. */
static rm_result follow_word(rm_load *load, recipe *dish, const char *word)
{
    rm_request request = {rm_load_type(load), word + 1};
    rm_bytes bytes = {word, strlen(word)};
    if (*word == '#')
        return rm_load_add_part(load, word + 1, rm_find_type(rm_load_manager(load), "part"), dish);
    if (*word == '?' || *word == '~') {
        rm_load_depend_ex(load, &request, *word == '?' ? RM_DEPEND_OPTIONAL : RM_DEPEND_SOFT);
        return RM_OK;
    }
    if (strchr("+&=*", *word)) {
        rm_handle dependency = depend_on_word(load, word);
        if (rm_handle_is_null(dependency))
            return rm_last_result();
        const recipe *other = rm_load_get(load, dependency);
        if (!other)
            return RM_PENDING;
        bytes = (rm_bytes){other->text, strlen(other->text)};
    }
    rm_result result = *word == '<' ? rm_load_read(load, word + 1, &bytes) : RM_OK;
    if (result == RM_OK)
        append(dish, bytes.data, bytes.size);
    return result;
}

static rm_result load_recipe(rm_load *load, void *user)
{
    (void)user;
    rm_bytes file = rm_load_bytes(load);
    char *words = rm_load_scratch(load, file.size + 1), *rest;
    if (!words || (!rm_load_data(load) && set_recipe(load, "") != RM_OK))
        return RM_ERR_NO_MEMORY;
    (void)snprintf(words, file.size + 1, "%.*s", (int)file.size, (const char *)file.data);
    recipe *dish = rm_load_data(load);
    dish->chars[0] = '\0';
    rm_result result = RM_OK;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        rm_result followed = follow_word(load, dish, word);
        if (followed != RM_OK && followed != RM_PENDING)
            return followed;
        result = followed == RM_OK ? result : followed;
    }
    return result;
}

/* It keeps the loader's data, into which parts point. */
static rm_result finalize_recipe(rm_load *load, void *user)
{
    (void)user;
    return rm_load_alloc(load, 16) ? RM_OK : RM_ERR_NO_MEMORY;
}

static rm_result clone_recipe(rm_load *load, const void *original, void *user)
{
    (void)user;
    return set_recipe(load, ((const recipe *)original)->text);
}

static rm_result save_recipe(rm_writer *writer, const void *data, void *user)
{
    (void)user;
    rm_write_string(writer, ((const recipe *)data)->text);
    return rm_writer_status(writer);
}

static rm_result restore_recipe(rm_load *load, rm_reader *reader, void *user)
{
    (void)user;
    return set_recipe(load, rm_read_string(reader));
}

rm_type register_recipes(stage *s)
{
    rm_type_desc desc = {.name = "recipe",
                         .finalize = finalize_recipe,
                         .clone = clone_recipe,
                         .save = save_recipe,
                         .restore = restore_recipe};
    rm_type type = 0;
    MAKE(s, type = rm_register_type(s->rm, &desc));
    MAKE(s, rm_register_type(s->rm, &(rm_type_desc){.name = "part"}));
    STEP(s, rm_register_loader(s->rm, &(rm_loader_desc){.type = type, .extensions = "recipe", .load = load_recipe}));
    return type;
}

void write_recipes(stage *s)
{
    scratch_write_text(s->disk, "assets/cake.recipe", "cake( +dough.recipe , +cream.recipe ) #slice");
    scratch_write_text(s->disk, "assets/dough.recipe", "dough( <pantry/flour.txt , +salt.recipe )");
    scratch_write_text(s->disk, "assets/cream.recipe", "cream( +salt.recipe )");
    scratch_write_text(s->disk, "assets/salt.recipe", "salt");
    scratch_write_text(s->disk, "assets/tea.recipe", "tea ?lemon.recipe ~scone.recipe");
    scratch_write_text(s->disk, "assets/scone.recipe", "scone ~tea.recipe");
    scratch_write_text(s->disk, "assets/hen.recipe", "+egg.recipe");
    scratch_write_text(s->disk, "assets/egg.recipe", "+hen.recipe");
    scratch_write_text(s->disk, "assets/pantry/flour.txt", "flour");
}
