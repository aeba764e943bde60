#include "decode/branch.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void big_endian_flags_read_the_same(void **)
{
    /* From the top: predicted, 300 cycles, an indirect call, on the wrong path, not taken. */
    uint64_t written = LS_BIT(62) | 300ULL << 44 | 5ULL << 40 | 1ULL << 38 | LS_BIT(30);
    LS_AUTO(ls_text_free) struct ls_text text = {};
    ls_put_branch_flags(&text, ls_branch_flags_reorder(written));
    assert_string_equal(ls_text_string(&text), "/PN/-/-/300/IND_CALL/SPEC_WRONG_PATH ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(big_endian_flags_read_the_same),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
