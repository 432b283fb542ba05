/* Builds a tree from Expat's events, and keeps it within bounds whatever entities the file declares. */
#include "types/xml/xml_parse.h"

#include "base/array.h"
#include "types/xml/xml_expat.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Entities and default attributes may grow a file this many times, plus the allowance. */
#define MOST_GROWTH 4
#define GROWTH_ALLOWANCE ((uint64_t)4 << 20)
/* Expat before 2.7 recurses for each entity of a chain, and visits every declared attribute for each tag. */
#define MOST_DECLARATIONS 256
#define LONGEST_DECLARATION 4096

typedef struct open_element {
    rm_xml *element, *last_child;
    size_t text_start;
} open_element;

typedef struct tree_builder {
    rmi_expat expat;
    rmi_xml_tree *tree;
    const rm_xml_desc *desc;
    RMI_ARRAY(open_element) open;
    RMI_ARRAY(char) text;             /* of all the open elements, the outermost first */
    RMI_ARRAY(const char *) entities; /* the names that the file declares */
    const rm_xml *previous;           /* the last element; in a long list, the next repeats its strings */
    size_t declarations;
    uint64_t elements, max_elements;
    uint64_t room; /* bytes of names and values that the tree may still take */
    bool has_doctype;
    bool keep_markup; /* while set, on_markup appends to text */
    rm_result result; /* once it isn't RM_OK, late events are ignored */
} tree_builder;

static uint32_t line_of(const tree_builder *b)
{
    return (uint32_t)XML_GetCurrentLineNumber64(b->expat.parser);
}

static uint32_t column_of(const tree_builder *b)
{
    return (uint32_t)XML_GetCurrentColumnNumber64(b->expat.parser) + 1;
}

/* Stops parsing, with the last error as the cause. */
static bool stop(tree_builder *b, rm_result result)
{
    b->result = rmi_xml_fail_at(b->tree, line_of(b), column_of(b), result, rm_last_message());
    XML_StopParser(b->expat.parser, XML_FALSE);
    return false;
}

static rm_result fail_for_growth(void)
{
    return rm_fail(RM_ERR_LIMIT, "entities or default attributes grow the file more than %d times", MOST_GROWTH);
}

static rm_result fail_for_entity(const char *name, size_t length)
{
    return rm_fail(RM_ERR_CORRUPT, "&%.*s; is not declared in this file, and a DTD is never read; write the character",
                   (int)(length < 64 ? length : 64), name);
}

static bool spend(tree_builder *b, size_t bytes)
{
    if (bytes > b->room)
        return stop(b, fail_for_growth());
    b->room -= bytes;
    return true;
}

/* Copies a string into the tree, unless it equals `similar`, which is there already. */
static bool keep_in_tree(tree_builder *b, const char *chars, const char *similar, const char **out)
{
    size_t length = strlen(chars);
    if (!spend(b, length + 1))
        return false;
    *out = strcmp(chars, similar) == 0 ? similar : rmi_xml_copy(b->tree, chars, length);
    return *out || stop(b, RM_ERR_NO_MEMORY);
}

static void append_text(tree_builder *b, const char *chars, size_t length)
{
    if (!RMI_RESERVE(&b->desc->allocator, &b->text, b->text.count + length + 1)) {
        stop(b, RM_ERR_NO_MEMORY);
        return;
    }
    memcpy(b->text.items + b->text.count, chars, length);
    b->text.count += length;
    b->text.items[b->text.count] = '\0';
}

static bool is_known_entity(const tree_builder *b, const char *name, size_t length)
{
    static const char *const predefined[] = {"amp", "lt", "gt", "quot", "apos"};
    size_t count = sizeof predefined / sizeof *predefined;
    for (size_t i = 0; i < count + b->entities.count; i++) {
        const char *known = i < count ? predefined[i] : b->entities.items[i - count];
        if (strncmp(known, name, length) == 0 && known[length] == '\0')
            return true;
    }
    return name[0] == '#';
}

/* Expat silently drops an unknown entity from a value, since the DTD might declare it: name="caf&eacute;" would
 * become "caf". So this looks for entities in the tag as it was written. */
static bool check_entities_of_tag(tree_builder *b, const rm_xml *element)
{
    size_t start = b->text.count;
    b->keep_markup = true;
    XML_DefaultCurrent(b->expat.parser);
    b->keep_markup = false;
    if (b->result != RM_OK || b->text.count == start)
        return b->result == RM_OK;
    b->text.count = start;
    for (const char *c = strchr(b->text.items + start, '&'); c; c = strchr(c + 1, '&')) {
        size_t length = strcspn(c + 1, ";");
        if (!is_known_entity(b, c + 1, length)) {
            rm_result result = fail_for_entity(c + 1, length);
            b->result = rm_xml_fail(element, result, "%s", rm_last_message());
            XML_StopParser(b->expat.parser, XML_FALSE);
            return false;
        }
    }
    return true;
}

static bool keep_attributes(tree_builder *b, rm_xml *element, const XML_Char **pairs)
{
    size_t count = 0;
    while (pairs[2 * count])
        count++;
    if (count == 0)
        return true;
    rm_xml_attribute *attributes = rmi_xml_alloc(b->tree, count, sizeof *attributes);
    if (!attributes)
        return stop(b, RM_ERR_NO_MEMORY);
    for (size_t i = 0; i < count; i++) {
        rm_xml_attribute similar =
            i < b->previous->attribute_count ? b->previous->attributes[i] : (rm_xml_attribute){"", ""};
        if (!keep_in_tree(b, pairs[2 * i], similar.name, &attributes[i].name) ||
            !keep_in_tree(b, pairs[2 * i + 1], similar.value, &attributes[i].value))
            return false;
    }
    element->attributes = attributes;
    element->attribute_count = count;
    return true;
}

static rm_xml *add_element(tree_builder *b)
{
    rmi_xml_node *node = b->open.count == 0 ? &b->tree->root : rmi_xml_alloc(b->tree, 1, sizeof *node);
    if (!node)
        return NULL;
    *node = (rmi_xml_node){.element = {.text = "", .line = line_of(b), .column = column_of(b)}};
    rm_xml *element = &node->element;
    if (b->open.count > 0) {
        open_element *parent = &b->open.items[b->open.count - 1];
        element->parent = parent->element;
        *(parent->last_child ? &parent->last_child->next : &parent->element->first_child) = element;
        parent->last_child = element;
    }
    open_element opened = {.element = element, .text_start = b->text.count};
    return RMI_PUSH(&b->desc->allocator, &b->open, opened) ? element : NULL;
}

static void XMLCALL on_start(void *user, const XML_Char *name, const XML_Char **pairs)
{
    tree_builder *b = user;
    if (b->result != RM_OK)
        return;
    if (b->open.count >= b->desc->limits.xml_depth) {
        stop(b, rm_fail(RM_ERR_LIMIT, "elements nest deeper than the limit of %lu (rm_limits.xml_depth)",
                        (unsigned long)b->desc->limits.xml_depth));
        return;
    }
    if (++b->elements > b->max_elements) { /* entities can add elements that counting the tags has missed */
        stop(b, rmi_xml_fail_for_elements(b->max_elements));
        return;
    }
    rm_xml *element = add_element(b);
    if (!element)
        stop(b, RM_ERR_NO_MEMORY);
    else if (keep_in_tree(b, name, b->previous->name, &element->name) && keep_attributes(b, element, pairs) &&
             pairs[0] && b->has_doctype)
        check_entities_of_tag(b, element);
    b->previous = element;
}

static void XMLCALL on_end(void *user, const XML_Char *name)
{
    tree_builder *b = user;
    (void)name;
    if (b->result != RM_OK)
        return;
    open_element closed = b->open.items[--b->open.count];
    if (b->text.count == closed.text_start)
        return;
    const char *chars = b->text.items + closed.text_start;
    size_t length = rmi_xml_trim(&chars, b->text.count - closed.text_start);
    b->text.count = closed.text_start;
    if (length > 0 && !(closed.element->text = rmi_xml_copy(b->tree, chars, length)))
        stop(b, RM_ERR_NO_MEMORY);
}

static void XMLCALL on_text(void *user, const XML_Char *chars, int length)
{
    tree_builder *b = user;
    if (b->result == RM_OK && spend(b, (size_t)length))
        append_text(b, chars, (size_t)length);
}

static void XMLCALL on_markup(void *user, const XML_Char *chars, int length)
{
    tree_builder *b = user;
    if (b->result == RM_OK && b->keep_markup)
        append_text(b, chars, (size_t)length);
}

static void XMLCALL on_doctype(void *user)
{
    ((tree_builder *)user)->has_doctype = true;
}

static bool count_declaration(tree_builder *b)
{
    if (b->result == RM_OK && ++b->declarations > MOST_DECLARATIONS)
        stop(b, rm_fail(RM_ERR_LIMIT, "the DOCTYPE declares more than %d entities and attributes", MOST_DECLARATIONS));
    return b->result == RM_OK;
}

static void XMLCALL on_entity(void *user, const XML_Char *name, int is_parameter, const XML_Char *value, int length,
                              const XML_Char *base, const XML_Char *system, const XML_Char *public_id,
                              const XML_Char *notation)
{
    tree_builder *b = user;
    (void)value, (void)length, (void)base, (void)system, (void)public_id, (void)notation;
    const char *kept;
    if (count_declaration(b) && !is_parameter && keep_in_tree(b, name, "", &kept) &&
        !RMI_PUSH(&b->desc->allocator, &b->entities, kept))
        stop(b, RM_ERR_NO_MEMORY);
}

static void XMLCALL on_declared_attribute(void *user, const XML_Char *element, const XML_Char *name,
                                          const XML_Char *type, const XML_Char *fallback, int required)
{
    (void)element, (void)name, (void)type, (void)fallback, (void)required;
    count_declaration(user);
}

static void XMLCALL on_unknown_entity(void *user, const XML_Char *name, int is_parameter)
{
    tree_builder *b = user;
    if (b->result == RM_OK && !is_parameter)
        stop(b, fail_for_entity(name, strlen(name)));
}

static int XMLCALL refuse_external_entity(XML_Parser parser, const XML_Char *context, const XML_Char *base,
                                          const XML_Char *system, const XML_Char *public_id)
{
    (void)parser, (void)context, (void)base, (void)system, (void)public_id;
    return XML_STATUS_ERROR;
}

static void set_handlers(tree_builder *b)
{
    XML_Parser parser = b->expat.parser;
    XML_SetUserData(parser, b);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_text);
    XML_SetDefaultHandlerExpand(parser, on_markup);
    XML_SetEndDoctypeDeclHandler(parser, on_doctype);
    XML_SetEntityDeclHandler(parser, on_entity);
    XML_SetAttlistDeclHandler(parser, on_declared_attribute);
    XML_SetSkippedEntityHandler(parser, on_unknown_entity);
    XML_SetExternalEntityRefHandler(parser, refuse_external_entity);
    XML_SetBillionLaughsAttackProtectionMaximumAmplification(parser, MOST_GROWTH);
    XML_SetBillionLaughsAttackProtectionActivationThreshold(parser, GROWTH_ALLOWANCE);
}

/* Sets the last error to Expat's, with the cure for the mistakes that people make. */
static rm_result explain_error(const tree_builder *b, rm_bytes bytes)
{
    enum XML_Error error = XML_GetErrorCode(b->expat.parser);
    int64_t at = XML_GetCurrentByteIndex64(b->expat.parser);
    bool beyond_ascii = at >= 0 && (size_t)at < bytes.size && ((const unsigned char *)bytes.data)[at] >= 0x80;
    const rm_xml *inside = b->open.count > 0 ? b->open.items[b->open.count - 1].element : NULL;

    if (bytes.size == 0)
        return rm_fail(RM_ERR_CORRUPT, "the file is empty");
    if (error == XML_ERROR_AMPLIFICATION_LIMIT_BREACH)
        return fail_for_growth();
    if (error == XML_ERROR_EXTERNAL_ENTITY_HANDLING)
        return rm_fail(RM_ERR_CORRUPT, "an entity stands for another file, which is never read");
    if (inside && (error == XML_ERROR_TAG_MISMATCH || error == XML_ERROR_NO_ELEMENTS))
        return rm_fail(RM_ERR_CORRUPT, "<%s> of line %lu is not closed", inside->name, (unsigned long)inside->line);
    if (error == XML_ERROR_INVALID_TOKEN && beyond_ascii)
        return rm_fail(RM_ERR_CORRUPT, "this character is not allowed here; use straight quotes and plain spaces");
    if (error == XML_ERROR_INVALID_TOKEN)
        return rm_fail(RM_ERR_CORRUPT, "not well-formed XML; values need quotes, & is written &amp; and < is &lt;");
    return rm_fail(RM_ERR_CORRUPT, "%s", XML_ErrorString(error));
}

rm_result rmi_xml_available(void)
{
    return RM_OK;
}

static void XMLCALL on_declaration(void *name, const XML_Char *version, const XML_Char *encoding, int standalone)
{
    (void)version, (void)standalone;
    snprintf(name, RMI_ENCODING_NAME_SIZE, "%s", encoding ? encoding : "");
}

/* Expat is given only the declaration. Any error in that is reported when the whole file is parsed. */
rm_result rmi_xml_declared_encoding(rm_bytes bytes, const rm_allocator *allocator, char name[RMI_ENCODING_NAME_SIZE])
{
    *name = '\0';
    size_t head = bytes.size < LONGEST_DECLARATION ? bytes.size : LONGEST_DECLARATION;
    const char *start = bytes.data, *end = head > 5 && memcmp(start, "<?xml", 5) == 0 ? memchr(start, '>', head) : NULL;
    if (!end)
        return RM_OK;
    rmi_expat expat;
    if (rmi_expat_open(&expat, allocator) != RM_OK)
        return RM_ERR_NO_MEMORY;
    XML_SetUserData(expat.parser, name);
    XML_SetXmlDeclHandler(expat.parser, on_declaration);
    XML_Parse(expat.parser, start, (int)(end + 1 - start), XML_TRUE);
    rmi_expat_close(&expat);
    return expat.out_of_memory ? rm_fail(RM_ERR_NO_MEMORY, "no memory to parse XML") : RM_OK;
}

rm_result rmi_xml_parse(rmi_xml_tree *tree, rm_bytes bytes, const rm_xml_desc *desc, uint64_t max_elements)
{
    if (bytes.size > INT_MAX / 2)
        return rm_fail(RM_ERR_LIMIT, "Expat reads no file of 1 GiB or more");
    tree_builder b = {.tree = tree,
                      .desc = desc,
                      .max_elements = max_elements,
                      .room = (uint64_t)bytes.size * MOST_GROWTH + GROWTH_ALLOWANCE};
    const rm_xml nothing = {.name = ""};
    b.previous = &nothing;
    if (rmi_expat_open(&b.expat, &desc->allocator) != RM_OK)
        return RM_ERR_NO_MEMORY;
    set_handlers(&b);

    enum XML_Status status = XML_Parse(b.expat.parser, bytes.data, (int)bytes.size, XML_TRUE);
    if (b.expat.out_of_memory) {
        b.result = rm_fail(RM_ERR_NO_MEMORY, "no memory to parse XML");
    } else if (status != XML_STATUS_OK && b.result == RM_OK) {
        rm_result result = explain_error(&b, bytes);
        b.result = rmi_xml_fail_at(tree, line_of(&b), column_of(&b), result, rm_last_message());
    }
    rmi_expat_close(&b.expat);
    RMI_ARRAY_FREE(&desc->allocator, &b.open);
    RMI_ARRAY_FREE(&desc->allocator, &b.text);
    RMI_ARRAY_FREE(&desc->allocator, &b.entities);
    return b.result;
}
