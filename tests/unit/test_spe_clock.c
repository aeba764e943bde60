/* A slope must give exactly the times that the full conversion gives. */
#include "decode/spe/clock.h"

#include "../encoder/random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Of any magnitude, and often just below 2^64. */
static uint64_t random_extreme(uint64_t *seed)
{
    uint64_t value = random_word(seed) >> random_below(seed, 64);
    return random_percent(seed, 25) ? -value : value;
}

static void a_real_counter_has_a_slope_until_it_wraps(void **)
{
    /* 25 MHz, in 56 bits. */
    struct ls_time_conversion conversion = {
        .shift = 22, .multiplier = 40 << 22, .zero = 7, .cycles = 1000, .mask = LS_BIT(56) - 1};
    uint64_t first = LS_BIT(50);
    struct ls_spe_slope slope;
    assert_true(ls_spe_slope_between(&conversion, first, first + 25000000, 0, &slope));
    assert_int_equal(ls_spe_on_slope(slope, first + 3), (first + 3) * 40 + 7);
    assert_false(ls_spe_slope_between(&conversion, 999, 1000, 0, &slope));
}

static void slopes_are_exact_and_never_fall(void **)
{
    enum {
        TRIALS = 200000
    };
    uint64_t seed = 1;
    size_t slopes = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        struct ls_time_conversion conversion = {};
        conversion.shift = random_below(&seed, 64);
        conversion.multiplier = random_extreme(&seed) | 1;
        conversion.zero = random_extreme(&seed);
        conversion.cycles = random_extreme(&seed);
        conversion.mask = UINT64_MAX >> random_below(&seed, 64);
        conversion.mask ^= random_percent(&seed, 10) ? 4 : 0;
        uint64_t fraction = trial % 2 ? conversion.multiplier - 1 : 0;
        uint64_t first = random_extreme(&seed);
        uint64_t span = random_extreme(&seed) >> 1;
        span = LS_MIN(span, UINT64_MAX - first);

        struct ls_spe_slope slope;
        if (!ls_spe_slope_between(&conversion, first, first + span, fraction, &slope))
            continue;
        slopes++;
        const uint64_t ticks[] = {first, first + random_word(&seed) % (span + 1), first + span};
        for (size_t i = 0; i < LS_COUNT(ticks); i++) {
            uint64_t time = ls_spe_on_slope(slope, ticks[i]);
            assert_int_equal(time, ls_spe_nanoseconds(&conversion, ticks[i], fraction));
            assert_true(!i || time >= ls_spe_on_slope(slope, ticks[i - 1]));
        }
    }
    assert_in_range(slopes, TRIALS / 20, TRIALS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_real_counter_has_a_slope_until_it_wraps),
        cmocka_unit_test(slopes_are_exact_and_never_fall),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
