/* The few vector operations that PNG's filters need, for SSE2 and NEON. A vector is 16 bytes or 8 signed words;
 * zipping takes it as 4 pixels, and alternates those of a and b.
 * RMI_HAS_VECTORS is 0 on other machines, or with RMI_NO_VECTORS defined. */
#ifndef RMI_IMAGE_PNG_VECTOR_H
#define RMI_IMAGE_PNG_VECTOR_H

#include <stdbool.h>
#include <stdint.h>

/* A table reads best with one operation a line. */
/* clang-format off */
#if defined(RMI_NO_VECTORS)
#define RMI_HAS_VECTORS 0

#elif defined(__SSE2__) || defined(_M_X64) || (defined(_M_IX86_FP) && _M_IX86_FP >= 2)
#define RMI_HAS_VECTORS 1
#include <emmintrin.h>

typedef __m128i vector;

static inline vector all_bytes(uint8_t byte)           { return _mm_set1_epi8((char)byte); }
static inline vector load_16(const uint8_t *from)      { return _mm_loadu_si128((const vector *)(const void *)from); }
static inline vector load_8(const uint8_t *from)       { return _mm_loadl_epi64((const vector *)(const void *)from); }
static inline void store_16(uint8_t *to, vector v)     { _mm_storeu_si128((vector *)(void *)to, v); }
static inline void store_8(uint8_t *to, vector v)      { _mm_storel_epi64((vector *)(void *)to, v); }
static inline vector to_words(vector bytes)            { return _mm_unpacklo_epi8(bytes, _mm_setzero_si128()); }
static inline vector upper_to_words(vector bytes)      { return _mm_unpackhi_epi8(bytes, _mm_setzero_si128()); }
static inline vector to_bytes(vector low, vector high) { return _mm_packus_epi16(low, high); }
static inline vector zip_lower(vector a, vector b)     { return _mm_unpacklo_epi32(a, b); }
static inline vector zip_upper(vector a, vector b)     { return _mm_unpackhi_epi32(a, b); }
static inline vector up_one_pixel(vector v)            { return _mm_slli_si128(v, 4); }
static inline vector up_two_pixels(vector v)           { return _mm_slli_si128(v, 8); }
static inline vector all_last_pixel(vector v)          { return _mm_shuffle_epi32(v, 0xff); }
static inline vector either(vector a, vector b)        { return _mm_or_si128(a, b); }
static inline vector flip_bits(vector v)               { return _mm_xor_si128(v, all_bytes(0xff)); }
static inline vector unless(vector mask, vector v)     { return _mm_andnot_si128(mask, v); }
static inline vector add_bytes(vector a, vector b)     { return _mm_add_epi8(a, b); }
static inline vector sub_bytes(vector a, vector b)     { return _mm_sub_epi8(a, b); }
static inline vector mean_bytes_up(vector a, vector b) { return _mm_avg_epu8(a, b); }
static inline vector add_words(vector a, vector b)     { return _mm_add_epi16(a, b); }
static inline vector sub_words(vector a, vector b)     { return _mm_sub_epi16(a, b); }
static inline vector min_words(vector a, vector b)     { return _mm_min_epi16(a, b); }
static inline vector max_words(vector a, vector b)     { return _mm_max_epi16(a, b); }
static inline vector greater_words(vector a, vector b) { return _mm_cmpgt_epi16(a, b); }
static inline bool same_bytes(vector a, vector b)      { return _mm_movemask_epi8(_mm_cmpeq_epi8(a, b)) == 0xffff; }

#elif (defined(__aarch64__) && !defined(__AARCH64EB__)) || defined(_M_ARM64)
#define RMI_HAS_VECTORS 1
#include <arm_neon.h>

typedef uint8x16_t vector;

static inline int16x8_t as_words(vector v)             { return vreinterpretq_s16_u8(v); }
static inline uint32x4_t as_pixels(vector v)           { return vreinterpretq_u32_u8(v); }
static inline vector as_bytes(int16x8_t words)         { return vreinterpretq_u8_s16(words); }

static inline vector all_bytes(uint8_t byte)           { return vdupq_n_u8(byte); }
static inline vector load_16(const uint8_t *from)      { return vld1q_u8(from); }
static inline vector load_8(const uint8_t *from)       { return vcombine_u8(vld1_u8(from), vdup_n_u8(0)); }
static inline void store_16(uint8_t *to, vector v)     { vst1q_u8(to, v); }
static inline void store_8(uint8_t *to, vector v)      { vst1_u8(to, vget_low_u8(v)); }
static inline vector to_words(vector bytes)            { return vzip1q_u8(bytes, vdupq_n_u8(0)); }
static inline vector upper_to_words(vector bytes)      { return vzip2q_u8(bytes, vdupq_n_u8(0)); }
static inline vector to_bytes(vector low, vector high) { return vuzp1q_u8(low, high); }
static inline vector zip_lower(vector a, vector b)     { return vreinterpretq_u8_u32(vzip1q_u32(as_pixels(a), as_pixels(b))); }
static inline vector zip_upper(vector a, vector b)     { return vreinterpretq_u8_u32(vzip2q_u32(as_pixels(a), as_pixels(b))); }
static inline vector up_one_pixel(vector v)            { return vextq_u8(vdupq_n_u8(0), v, 12); }
static inline vector up_two_pixels(vector v)           { return vextq_u8(vdupq_n_u8(0), v, 8); }
static inline vector all_last_pixel(vector v)          { return vreinterpretq_u8_u32(vdupq_laneq_u32(as_pixels(v), 3)); }
static inline vector either(vector a, vector b)        { return vorrq_u8(a, b); }
static inline vector flip_bits(vector v)               { return vmvnq_u8(v); }
static inline vector unless(vector mask, vector v)     { return vbicq_u8(v, mask); }
static inline vector add_bytes(vector a, vector b)     { return vaddq_u8(a, b); }
static inline vector sub_bytes(vector a, vector b)     { return vsubq_u8(a, b); }
static inline vector mean_bytes_up(vector a, vector b) { return vrhaddq_u8(a, b); }
static inline vector add_words(vector a, vector b)     { return as_bytes(vaddq_s16(as_words(a), as_words(b))); }
static inline vector sub_words(vector a, vector b)     { return as_bytes(vsubq_s16(as_words(a), as_words(b))); }
static inline vector min_words(vector a, vector b)     { return as_bytes(vminq_s16(as_words(a), as_words(b))); }
static inline vector max_words(vector a, vector b)     { return as_bytes(vmaxq_s16(as_words(a), as_words(b))); }
static inline vector greater_words(vector a, vector b) { return vreinterpretq_u8_u16(vcgtq_s16(as_words(a), as_words(b))); }
static inline bool same_bytes(vector a, vector b)      { return vminvq_u8(vceqq_u8(a, b)) != 0; }

#else
#define RMI_HAS_VECTORS 0
#endif
/* clang-format on */

#endif
