/* Reading from an XML tree: elements, attributes and their values. */
#include "types/xml/xml_tree.h"

#include "base/error.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_DIGITS 400
#define MOST_EXPONENT 100000 /* beyond any double, and far from overflowing a long */

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

size_t rmi_xml_trim(const char **chars, size_t length)
{
    for (; length > 0 && is_space(**chars); length--)
        ++*chars;
    while (length > 0 && is_space((*chars)[length - 1]))
        length--;
    return length;
}

const char *rm_xml_get(const rm_xml *element, const char *attribute, const char *fallback)
{
    if (!element || !attribute)
        return fallback;
    /* XML allows both r and R on one element, so an exact match wins. */
    const char *folded = NULL;
    for (size_t i = 0; i < element->attribute_count; i++) {
        const rm_xml_attribute *candidate = &element->attributes[i];
        if (strcmp(candidate->name, attribute) == 0)
            return candidate->value;
        if (!folded && rmi_compare_folded(candidate->name, attribute) == 0)
            folded = candidate->value;
    }
    return folded ? folded : fallback;
}

static const rm_xml *first_named(const rm_xml *element, const char *name)
{
    while (element && name && rmi_compare_folded(element->name, name) != 0)
        element = element->next;
    return element;
}

const rm_xml *rm_xml_child(const rm_xml *element, const char *name)
{
    return element ? first_named(element->first_child, name) : NULL;
}

const rm_xml *rm_xml_next(const rm_xml *element, const char *name)
{
    return element ? first_named(element->next, name) : NULL;
}

/* If *at points to an exponent such as "e-3", adds it to *exponent and moves past it. */
static bool read_exponent(const char **at, long *exponent)
{
    const char *c = *at;
    if (rmi_lower(*c) != 'e')
        return true;
    bool negative = *++c == '-';
    c += *c == '-' || *c == '+';
    if (!is_digit(*c))
        return false;
    long value = 0;
    for (; is_digit(*c); c++)
        if (value < MOST_EXPONENT)
            value = value * 10 + (*c - '0');
    *exponent += negative ? -value : value;
    *at = c;
    return true;
}

/* strtod takes its decimal point from the locale, so it is given none: 1.25 becomes 125e-2. */
static bool read_decimal(const char *c, double *value)
{
    size_t length = rmi_xml_trim(&c, strlen(c));
    const char *end = c + length;
    bool negative = *c == '-';
    c += *c == '-' || *c == '+';

    char digits[MOST_DIGITS + 24];
    size_t count = 0;
    long exponent = 0;
    for (bool fraction = false; count < MOST_DIGITS && (is_digit(*c) || (*c == '.' && !fraction)); c++) {
        if (*c == '.') {
            fraction = true;
        } else {
            digits[count++] = *c;
            exponent -= fraction;
        }
    }
    if (count == 0 || !read_exponent(&c, &exponent) || c != end)
        return false;
    snprintf(digits + count, sizeof digits - count, "e%ld", exponent);
    double magnitude = strtod(digits, NULL);
    if (!isfinite(magnitude))
        return false;
    *value = negative ? -magnitude : magnitude;
    return true;
}

rm_result rm_xml_number(const rm_xml *element, const char *attribute, double *value)
{
    if (!value)
        return rm_fail(RM_ERR_ARGUMENT, "rm_xml_number: value is NULL");
    const char *text = rm_xml_get(element, attribute, NULL);
    if (!text || read_decimal(text, value))
        return RM_OK;
    return rm_xml_fail(element, RM_ERR_CORRUPT, "%s=\"%s\" is not a number such as -1.5 or 2e3", attribute, text);
}

rm_result rm_xml_bool(const rm_xml *element, const char *attribute, bool *value)
{
    static const char *const words[] = {"false", "true", "no", "yes", "0", "1"};
    if (!value)
        return rm_fail(RM_ERR_ARGUMENT, "rm_xml_bool: value is NULL");
    const char *text = rm_xml_get(element, attribute, NULL);
    if (!text)
        return RM_OK;
    size_t length = rmi_xml_trim(&text, strlen(text));
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (length == strlen(words[i]) && rmi_compare_folded_n(text, words[i], length) == 0) {
            *value = i % 2 == 1;
            return RM_OK;
        }
    }
    return rm_xml_fail(element, RM_ERR_CORRUPT, "%s=\"%s\" must be true or false", attribute, text);
}

rm_result rmi_xml_fail_at(const rmi_xml_tree *tree, uint32_t line, uint32_t column, rm_result result, const char *cause)
{
    return rm_fail(result, "%s%sline %lu, column %lu: %s", tree->name ? tree->name : "", tree->name ? ": " : "",
                   (unsigned long)line, (unsigned long)column, cause);
}

rm_result rmi_xml_fail_for_elements(uint64_t limit)
{
    return rm_fail(RM_ERR_LIMIT, "it has more elements than the limit of %llu, which follows from rm_limits.xml_bytes",
                   (unsigned long long)limit);
}

rm_result rm_xml_fail(const rm_xml *element, rm_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rmi_vfail(result, format, arguments);
    va_end(arguments);
    if (!element)
        return result;
    rm_fail(result, "<%s>: %s", element->name, rm_last_message());
    return rmi_xml_fail_at(rmi_xml_tree_of(element), element->line, element->column, result, rm_last_message());
}
