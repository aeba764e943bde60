#include "decode/spe/match.h"

#ifdef __x86_64__
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* Whether (actual & fixed) is not `headers`, over half a span. The last two are aligned. */
typedef bool differs_fn(const uint8_t *actual, const uint8_t *fixed, const uint8_t *headers);

static inline bool words_differ(const uint8_t *actual, const uint8_t *fixed, const uint8_t *headers)
{
    uint64_t difference = 0;
#pragma GCC unroll 8
    for (size_t at = 0; at < LS_SPE_HALF_SPAN; at += sizeof(difference))
        difference |=
            (ls_spe_load(actual + at) & ls_spe_load(fixed + at)) ^ ls_spe_load(headers + at);
    return difference;
}

LS_SPE_VECTOR_CODE static inline bool vectors_differ(const uint8_t *actual, const uint8_t *fixed,
                                                     const uint8_t *headers)
{
#ifdef __x86_64__
    __m256i difference = _mm256_setzero_si256();
#pragma GCC unroll 2
    for (size_t at = 0; at < LS_SPE_HALF_SPAN; at += sizeof(difference))
        difference |= (_mm256_loadu_si256((const void *)(actual + at)) &
                       _mm256_load_si256((const void *)(fixed + at))) ^
                      _mm256_load_si256((const void *)(headers + at));
    return !_mm256_testz_si256(difference, difference);
#elif defined(__aarch64__)
    uint8x16_t difference = vdupq_n_u8(0);
#pragma GCC unroll 4
    for (size_t at = 0; at < LS_SPE_HALF_SPAN; at += sizeof(difference))
        difference |= (vld1q_u8(actual + at) & vld1q_u8(fixed + at)) ^ vld1q_u8(headers + at);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpmaxq_u8(difference, difference)), 0);
#else
    return words_differ(actual, fixed, headers);
#endif
}

/* With a stride, finding the next record need not wait for this one to be recognised. */
LS_SPE_INLINE const uint8_t *match(const struct ls_spe_layouts *restrict layouts, const uint8_t *at,
                                   const uint8_t *end, size_t limit,
                                   struct ls_spe_block *restrict block, differs_fn *differs,
                                   bool has_stride)
{
    struct ls_spe_tally tally = block->tally;
    enum ls_spe_detail detail = block->sieve.detail;
    for (const uint8_t *last = end - LS_SPE_LAYOUT_SPAN; tally.records < limit && at <= last;) {
        if (LS_UNLIKELY(!*at)) {
            /* Two words at once, which spares a branch that is hard to predict. */
            unsigned first = ls_spe_padding_at(at);
            at += first + (ls_spe_padding_at(at + 8) & -(first >> 3));
            continue;
        }
        __builtin_prefetch(at + LS_SPE_READ_AHEAD);
        size_t id = ls_spe_layouts_candidate(layouts, at);
        const struct ls_spe_layout *layout = &layouts->items[id].layout;
        if (LS_UNLIKELY(differs(at, layout->fixed, layout->headers)))
            break;
        if (layouts->wide &&
            LS_UNLIKELY(differs(at + LS_SPE_HALF_SPAN, layout->fixed + LS_SPE_HALF_SPAN,
                                layout->headers + LS_SPE_HALF_SPAN)))
            break;
        ls_spe_block_take(block, &tally, detail, (struct ls_spe_view){at, layout});
        at += has_stride ? layouts->stride : layouts->sizes[id];
    }
    block->tally = tally;
    return at;
}

static const uint8_t *match_plain(const struct ls_spe_layouts *layouts, const uint8_t *at,
                                  const uint8_t *end, size_t limit, struct ls_spe_block *block)
{
    return layouts->stride ? match(layouts, at, end, limit, block, words_differ, true)
                           : match(layouts, at, end, limit, block, words_differ, false);
}

LS_SPE_VECTOR_CODE static const uint8_t *match_vector(const struct ls_spe_layouts *layouts,
                                                      const uint8_t *at, const uint8_t *end,
                                                      size_t limit, struct ls_spe_block *block)
{
    return layouts->stride ? match(layouts, at, end, limit, block, vectors_differ, true)
                           : match(layouts, at, end, limit, block, vectors_differ, false);
}

const uint8_t *ls_spe_match(enum ls_spe_path path, const struct ls_spe_layouts *layouts,
                            const uint8_t *at, const uint8_t *end, size_t limit,
                            struct ls_spe_block *block)
{
    if (end - at < LS_SPE_LAYOUT_SPAN)
        return at;
    return (path == LS_SPE_PATH_VECTOR ? match_vector : match_plain)(layouts, at, end, limit,
                                                                     block);
}
