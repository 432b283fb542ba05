/* Sixteen bytes of a name at a time: with SSE2, with NEON, or as two words. The tests define RMI_PORTABLE_BLOCKS to
 * try the last on any processor. */
#ifndef RMI_NAME_BLOCK_H
#define RMI_NAME_BLOCK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define RMI_BLOCK_SIZE 16

/* Each variant has these:
 * - from_words, or, equal: what they say.
 * - any_marked: whether a result of the next two marks any byte.
 * - is_ascii: whether no byte has its top bit set.
 * - capitals: marks A to Z.
 * - irregular: marks what a canonical name may not or seldom does have: a control character, a backslash, or a slash
 *   whose byte in `next` is a slash or a dot.
 * - fold: turns A to Z into a to z. */

#if !defined(RMI_PORTABLE_BLOCKS) && (defined(__SSE2__) || defined(_M_X64))
#include <emmintrin.h>

typedef __m128i rmi_block;

static inline rmi_block rmi_block_from_words(uint64_t first, uint64_t second)
{
    return _mm_set_epi64x((long long)second, (long long)first);
}

static inline rmi_block rmi_block_or(rmi_block a, rmi_block b)
{
    return _mm_or_si128(a, b);
}

static inline bool rmi_block_equal(rmi_block a, rmi_block b)
{
    return _mm_movemask_epi8(_mm_cmpeq_epi8(a, b)) == 0xFFFF;
}

static inline bool rmi_block_any_marked(rmi_block marks)
{
    return _mm_movemask_epi8(marks) != 0;
}

static inline bool rmi_block_is_ascii(rmi_block chars)
{
    return _mm_movemask_epi8(chars) == 0;
}

static inline rmi_block rmi_block_capitals(rmi_block chars)
{
    /* Moves Z to the largest signed byte, so that one comparison finds the range. */
    return _mm_cmpgt_epi8(_mm_add_epi8(chars, _mm_set1_epi8(127 - 'Z')), _mm_set1_epi8(127 - 26));
}

static inline rmi_block rmi_block_irregular(rmi_block chars, rmi_block next)
{
    rmi_block control = _mm_or_si128(_mm_cmpeq_epi8(_mm_min_epu8(chars, _mm_set1_epi8(0x1F)), chars),
                                     _mm_cmpeq_epi8(chars, _mm_set1_epi8(0x7F)));
    rmi_block slash = _mm_set1_epi8('/'); /* which is '.' | 1 */
    rmi_block pair =
        _mm_and_si128(_mm_cmpeq_epi8(chars, slash), _mm_cmpeq_epi8(_mm_or_si128(next, _mm_set1_epi8(1)), slash));
    return _mm_or_si128(_mm_or_si128(control, pair), _mm_cmpeq_epi8(chars, _mm_set1_epi8('\\')));
}

static inline rmi_block rmi_block_fold(rmi_block chars)
{
    return _mm_or_si128(chars, _mm_and_si128(rmi_block_capitals(chars), _mm_set1_epi8('a' - 'A')));
}

#elif !defined(RMI_PORTABLE_BLOCKS) && defined(__ARM_NEON) && defined(__AARCH64EL__)
#include <arm_neon.h>

typedef uint8x16_t rmi_block;

static inline rmi_block rmi_block_from_words(uint64_t first, uint64_t second)
{
    return vcombine_u8(vcreate_u8(first), vcreate_u8(second));
}

static inline rmi_block rmi_block_or(rmi_block a, rmi_block b)
{
    return vorrq_u8(a, b);
}

static inline bool rmi_block_any_marked(rmi_block marks)
{
    return vmaxvq_u32(vreinterpretq_u32_u8(marks)) != 0;
}

static inline bool rmi_block_equal(rmi_block a, rmi_block b)
{
    return !rmi_block_any_marked(veorq_u8(a, b));
}

static inline bool rmi_block_is_ascii(rmi_block chars)
{
    return vmaxvq_u8(chars) < 0x80;
}

static inline rmi_block rmi_block_capitals(rmi_block chars)
{
    return vcltq_u8(vsubq_u8(chars, vdupq_n_u8('A')), vdupq_n_u8(26));
}

static inline rmi_block rmi_block_irregular(rmi_block chars, rmi_block next)
{
    rmi_block control = vorrq_u8(vcltq_u8(chars, vdupq_n_u8(0x20)), vceqq_u8(chars, vdupq_n_u8(0x7F)));
    rmi_block slash = vdupq_n_u8('/'); /* which is '.' | 1 */
    rmi_block pair = vandq_u8(vceqq_u8(chars, slash), vceqq_u8(vorrq_u8(next, vdupq_n_u8(1)), slash));
    return vorrq_u8(vorrq_u8(control, pair), vceqq_u8(chars, vdupq_n_u8('\\')));
}

static inline rmi_block rmi_block_fold(rmi_block chars)
{
    return vorrq_u8(chars, vandq_u8(rmi_block_capitals(chars), vdupq_n_u8('a' - 'A')));
}

#else

/* A mark is the top bit of its byte. */
typedef struct rmi_block {
    uint64_t first, second;
} rmi_block;

#define RMI_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* Marks the bytes from low to high, both ASCII. With the top bits cleared, no sum carries into the next byte. */
static inline uint64_t rmi_word_range(uint64_t word, unsigned low, unsigned high)
{
    uint64_t ascii = word & RMI_EACH_BYTE(0x7F);
    return (ascii + RMI_EACH_BYTE(0x80 - low)) & ~((ascii + RMI_EACH_BYTE(0x7F - high)) | word) & RMI_EACH_BYTE(0x80);
}

static inline uint64_t rmi_word_irregular(uint64_t chars, uint64_t next)
{
    return rmi_word_range(chars, 0, 0x1F) | rmi_word_range(chars, 0x7F, 0x7F) | rmi_word_range(chars, '\\', '\\') |
           (rmi_word_range(chars, '/', '/') & rmi_word_range(next, '.', '/'));
}

static inline rmi_block rmi_block_from_words(uint64_t first, uint64_t second)
{
    return (rmi_block){first, second};
}

static inline rmi_block rmi_block_or(rmi_block a, rmi_block b)
{
    return (rmi_block){a.first | b.first, a.second | b.second};
}

static inline bool rmi_block_equal(rmi_block a, rmi_block b)
{
    return a.first == b.first && a.second == b.second;
}

static inline bool rmi_block_any_marked(rmi_block marks)
{
    return (marks.first | marks.second) != 0;
}

static inline bool rmi_block_is_ascii(rmi_block chars)
{
    return ((chars.first | chars.second) & RMI_EACH_BYTE(0x80)) == 0;
}

static inline rmi_block rmi_block_capitals(rmi_block chars)
{
    return (rmi_block){rmi_word_range(chars.first, 'A', 'Z'), rmi_word_range(chars.second, 'A', 'Z')};
}

static inline rmi_block rmi_block_irregular(rmi_block chars, rmi_block next)
{
    return (rmi_block){rmi_word_irregular(chars.first, next.first), rmi_word_irregular(chars.second, next.second)};
}

static inline rmi_block rmi_block_fold(rmi_block chars)
{
    rmi_block marks = rmi_block_capitals(chars);
    return (rmi_block){chars.first | marks.first >> 2, chars.second | marks.second >> 2};
}

#endif

static inline rmi_block rmi_block_load(const char *chars)
{
    rmi_block block;
    memcpy(&block, chars, sizeof block);
    return block;
}

static inline void rmi_block_store(char *chars, rmi_block block)
{
    memcpy(chars, &block, sizeof block);
}

/* A block that holds each of 1 to 16 bytes, some more than once, and nothing else. It reads no other byte, and for
 * one length each goes to the same places. */
static inline rmi_block rmi_block_load_short(const char *chars, size_t length)
{
    if (length >= 8) {
        uint64_t head, tail;
        memcpy(&head, chars, 8);
        memcpy(&tail, chars + length - 8, 8);
        return rmi_block_from_words(head, tail);
    }
    uint32_t head, tail;
    if (length >= 4) {
        memcpy(&head, chars, 4);
        memcpy(&tail, chars + length - 4, 4);
    } else {
        const unsigned char *bytes = (const unsigned char *)chars;
        head = tail = bytes[0] * 0x01010000U | (uint32_t)bytes[length / 2] << 8 | bytes[length - 1];
    }
    uint64_t word = (uint64_t)head << 32 | tail;
    return rmi_block_from_words(word, word);
}

/* Whether `length` bytes are the same. Most names are covered by three blocks that overlap, which is less work than a
 * call or a loop. */
static inline bool rmi_same_bytes(const char *a, const char *b, size_t length)
{
    size_t last = length - RMI_BLOCK_SIZE;
    if (last > (size_t)2 * RMI_BLOCK_SIZE)
        return memcmp(a, b, length) == 0;
    return rmi_block_equal(rmi_block_load(a), rmi_block_load(b)) &&
           rmi_block_equal(rmi_block_load(a + last / 2), rmi_block_load(b + last / 2)) &&
           rmi_block_equal(rmi_block_load(a + last), rmi_block_load(b + last));
}

#endif
