#include "decode/itrace.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void letters_choose_groups_and_period(void **)
{
    static const struct {
        const char *text;
        struct ls_itrace expected;
    } cases[] = {
        {nullptr, {LS_GROUP_ALL & ~LS_GROUP_INSTRUCTIONS, 1}},
        {"", {0, 1}},
        {"M", {LS_GROUP_MEMORY, 1}},
        {"f", {LS_GROUP_L1D_MISS | LS_GROUP_L1D_ACCESS, 1}},
        {"m", {LS_GROUP_LLC_MISS | LS_GROUP_LLC_ACCESS, 1}},
        {"t", {LS_GROUP_TLB_MISS | LS_GROUP_TLB_ACCESS, 1}},
        {"a, b", {LS_GROUP_REMOTE_ACCESS | LS_GROUP_BRANCH, 1}},
        {"cr", {LS_GROUP_BRANCH, 1}},
        {"fmtbaMi7i", {LS_GROUP_ALL, 7}},
        {"i0i", {LS_GROUP_INSTRUCTIONS, 1}},
        {"iM", {LS_GROUP_INSTRUCTIONS | LS_GROUP_MEMORY, 1}},
        {"bl", {LS_GROUP_BRANCH, 1, 64}},
        {"l2b", {LS_GROUP_BRANCH, 1, 2}},
        {"y3iM", {LS_GROUP_MEMORY, 3}},
        {"xwpoIqAZTs10e-o-ld+aM", {LS_GROUP_MEMORY, 1}},
    };
    for (size_t i = 0; i < LS_COUNT(cases); i++) {
        struct ls_itrace itrace;
        assert_null(ls_itrace_parse(cases[i].text, &itrace));
        assert_int_equal(itrace.groups, cases[i].expected.groups);
        assert_int_equal(itrace.period, cases[i].expected.period);
        assert_int_equal(itrace.branch_depth, cases[i].expected.branch_depth);
    }
}

static void refusals_name_the_cause(void **)
{
    static const char *const cases[][2] = {
        {"Mg", "'g' (call chains)"},
        {"L16", "'L' (branch stacks)"},
        {"Mk", "'k'"},
        {"s", "'s'"},
        {"i100us", "count records"},
        {"i7", "count records"},
        {"e+", "'+'"},
        {"bl0", "1 to 1024"},
    };
    for (size_t i = 0; i < LS_COUNT(cases); i++) {
        LS_AUTO(ls_error_cleanup)
        struct ls_error *error = ls_itrace_parse(cases[i][0], &(struct ls_itrace){});
        assert_true(error && error->code == LS_ERROR_USAGE && strstr(error->message, cases[i][1]));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(letters_choose_groups_and_period),
        cmocka_unit_test(refusals_name_the_cause),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
