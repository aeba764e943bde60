#include "base/text.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void compare_with_printf(uint64_t value, int width)
{
    LS_AUTO(ls_text_free) struct ls_text ours = {};
    ls_text_unsigned(&ours, value, width, ' ');
    ls_text_unsigned(&ours, value, width, '0');
    ls_text_hex(&ours, value, width, ' ');
    ls_text_hex(&ours, value, width, '0');
    ls_text_signed(&ours, (int64_t)-value, width, ' ');
    ls_text_signed(&ours, (int64_t)-value, width, '0');

    LS_AUTO(ls_text_free) struct ls_text theirs = {};
    ls_text_printf(&theirs, "%*" PRIu64 "%0*" PRIu64, width, value, width, value);
    ls_text_printf(&theirs, "%*" PRIx64 "%0*" PRIx64, width, value, width, value);
    ls_text_printf(&theirs, "%*" PRId64 "%0*" PRId64, width, (int64_t)-value, width,
                   (int64_t)-value);
    assert_string_equal(ls_text_string(&ours), ls_text_string(&theirs));
}

static void numbers_of_every_length_equal_printf(void **)
{
    for (int width = 0; width < 30; width++) {
        uint64_t power = 1;
        for (int i = 0; i < 64; i++, power *= 10) {
            compare_with_printf(power, width);
            compare_with_printf(power - 1, width);
            compare_with_printf(LS_BIT(i), width);
            compare_with_printf(UINT64_C(0xfedcba9876543210) >> i, width);
        }
    }
}

static void every_group_of_four_digits_equals_printf(void **)
{
    for (uint64_t value = 0; value < 10000; value++)
        compare_with_printf(value * 10000 + (9999 - value), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_every_length_equal_printf),
        cmocka_unit_test(every_group_of_four_digits_equals_printf),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
