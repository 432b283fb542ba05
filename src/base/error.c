/* The names of results, and the last error of each thread. */
#include "base/error.h"

#include "base/compiler.h"

#include <stdio.h>
#include <string.h>

/* Per thread and of fixed size, so that reporting a failure needs no manager and cannot itself fail. */
static RMI_THREAD_LOCAL rmi_kept_error last;

#define NAME(enumerator) [enumerator] = #enumerator
static const char *const names[] = {
    NAME(RM_OK),
    NAME(RM_PENDING),
    NAME(RM_ERR_ARGUMENT),
    NAME(RM_ERR_NAME),
    NAME(RM_ERR_STALE),
    NAME(RM_ERR_NOT_FOUND),
    NAME(RM_ERR_AMBIGUOUS),
    NAME(RM_ERR_EXISTS),
    NAME(RM_ERR_IO),
    NAME(RM_ERR_CORRUPT),
    NAME(RM_ERR_NO_LOADER),
    NAME(RM_ERR_UNSUPPORTED),
    NAME(RM_ERR_DEPENDENCY),
    NAME(RM_ERR_CYCLE),
    NAME(RM_ERR_NO_MEMORY),
    NAME(RM_ERR_LIMIT),
    NAME(RM_ERR_NETWORK),
    NAME(RM_ERR_CANCELLED),
    NAME(RM_ERR_TIMEOUT),
    NAME(RM_ERR_WRONG_THREAD),
    NAME(RM_ERR_DEVICE_LOST),
};
#undef NAME
_Static_assert(sizeof names / sizeof *names == RMI_LAST_RESULT + 1, "RMI_LAST_RESULT must name the last rm_result");

bool rmi_is_result(rm_result result)
{
    return (size_t)result < sizeof names / sizeof *names;
}

const char *rm_result_name(rm_result result)
{
    return rmi_is_result(result) ? names[result] : "an unknown rm_result";
}

/* The length without a last UTF-8 character that lacks some of its bytes. */
static size_t whole_characters(const char *chars, size_t length)
{
    for (size_t back = 1; back <= 3 && back <= length; back++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it doesn't know that strlen read these bytes */
        unsigned char byte = (unsigned char)chars[length - back];
        if (byte >= 0xC0) {
            size_t needed = 2U + (byte >= 0xE0) + (byte >= 0xF0);
            return needed > back ? length - back : length;
        }
        if (byte < 0x80)
            break;
    }
    return length;
}

size_t rmi_format_message(char *buffer, size_t capacity, const char *format, va_list arguments)
{
    int wanted = format ? vsnprintf(buffer, capacity, format, arguments) : 0;
    size_t length = wanted < 0 ? 0 : (size_t)wanted;
    if (length >= capacity)
        length = whole_characters(buffer, capacity - 1);
    buffer[length] = '\0';
    return length;
}

rm_result rm_last_result(void)
{
    return last.result;
}

const char *rm_last_message(void)
{
    rmi_hint_writer *write_hint = last.write_hint;
    if (write_hint) {
        /* Copies, since writing the hint calls the sources, which may set errors meanwhile. */
        char name[sizeof last.missing_name], hint[RMI_MESSAGE_SIZE] = "";
        memcpy(name, last.missing_name, strlen(last.missing_name) + 1);
        last.write_hint = NULL;
        write_hint(last.hint_owner, name, hint, sizeof hint);
        rm_fail(last.result, "%s%s", last.message, hint);
    }
    return last.message;
}

void rmi_forget_error(void)
{
    rmi_fail_with(RM_OK, "");
}

rm_result rmi_fail_with(rm_result result, const char *message)
{
    size_t length = strlen(message);
    if (length >= sizeof last.message)
        length = whole_characters(message, sizeof last.message - 1);
    memcpy(last.message, message, length);
    last.message[length] = '\0';
    last.write_hint = NULL;
    last.result = result;
    return result;
}

rm_result rmi_vfail(rm_result result, const char *format, va_list arguments)
{
    char message[RMI_MESSAGE_SIZE]; /* not formatted in place, since an argument may be the last message */
    rmi_format_message(message, sizeof message, format, arguments);
    return rmi_fail_with(result, message);
}

rm_result rm_fail(rm_result result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    rmi_vfail(result, format, arguments);
    va_end(arguments);
    return result;
}

static rm_result put_in_front(rm_result result, const char *context, size_t length)
{
    size_t kept = strlen(last.message);
    if (kept >= sizeof last.message - length)
        kept = whole_characters(last.message, sizeof last.message - length - 1);
    memmove(last.message + length, last.message, kept);
    memcpy(last.message, context, length);
    last.message[length + kept] = '\0';
    last.result = result;
    return result;
}

rm_result rmi_fail_within(rm_result result, const char *format, ...)
{
    char context[RMI_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    size_t length = rmi_format_message(context, sizeof context, format, arguments);
    va_end(arguments);
    return put_in_front(result, context, length);
}

rm_result rmi_fail_about(rm_result result, const char *words, const char *name)
{
    char context[RMI_MESSAGE_SIZE];
    size_t words_length = strlen(words), name_length = strlen(name), length = words_length + name_length + 5;
    if (length >= sizeof context)
        return rmi_fail_within(result, "%s \"%.200s...\": ", words, name);
    /* NOLINTBEGIN(bugprone-not-null-terminated-result): its length is passed on */
    memcpy(context, words, words_length);
    memcpy(context + words_length, " \"", 2);
    memcpy(context + words_length + 2, name, name_length);
    memcpy(context + length - 3, "\": ", 3);
    /* NOLINTEND(bugprone-not-null-terminated-result) */
    return put_in_front(result, context, length);
}

void rmi_defer_hint(rmi_hint_writer *write, uint64_t owner, const char *missing_name)
{
    last.write_hint = write;
    last.hint_owner = owner;
    memmove(last.missing_name, missing_name, strlen(missing_name) + 1);
}

const char *rmi_message_without_hint(void)
{
    return last.message;
}

const char *rmi_last_missing_name(void)
{
    return last.write_hint ? last.missing_name : NULL;
}

/* Copies only the bytes in use. */
static void copy_error(rmi_kept_error *to, const rmi_kept_error *from)
{
    to->result = from->result;
    to->write_hint = from->write_hint;
    to->hint_owner = from->hint_owner;
    memcpy(to->missing_name, from->missing_name, strlen(from->missing_name) + 1);
    memcpy(to->message, from->message, strlen(from->message) + 1);
}

void rmi_keep_error(rmi_kept_error *kept)
{
    copy_error(kept, &last);
}

rm_result rmi_restore_error(const rmi_kept_error *kept)
{
    copy_error(&last, kept);
    return last.result;
}
