#include "analysis/call_options.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static struct ls_call_options parsed(const char *text)
{
    struct ls_call_options options = ls_call_options_default();
    assert_null(ls_call_options_parse(&options, text));
    return options;
}

static void words_come_in_any_order(void **)
{
    struct ls_call_options options = parsed("count,2.5,srcline,,callee,7,fractal");
    assert_int_equal(options.style, LS_CALLS_FRACTAL);
    assert_int_equal(options.order, LS_CALLS_CALLEE);
    assert_int_equal(options.key, LS_CALLS_BY_SRCLINE);
    assert_int_equal(options.value, LS_CALLS_COUNT);
    assert_true(options.threshold == 2.5);
    assert_int_equal(options.print_limit, 7);
    assert_true(options.requested);
}

static void a_beginning_means_the_first_word_that_fits(void **)
{
    assert_int_equal(parsed("f").style, LS_CALLS_FLAT);
    assert_int_equal(parsed("fo").style, LS_CALLS_FOLDED);
    assert_int_equal(parsed("c").order, LS_CALLS_CALLER);
    assert_int_equal(parsed("peri").value, LS_CALLS_PERIOD);
}

static void none_ends_the_value(void **)
{
    assert_int_equal(parsed("none,graph").style, LS_CALLS_NONE);
    assert_false(parsed("none").requested);
}

static enum ls_call_order report_order(const char *text, bool children, bool inverted)
{
    struct ls_call_options options = parsed(text);
    ls_call_options_for_report(&options, children, inverted);
    return options.order;
}

static void children_put_callers_first_unless_told_otherwise(void **)
{
    assert_int_equal(report_order("graph", true, false), LS_CALLS_CALLER);
    assert_int_equal(report_order("callee", true, false), LS_CALLS_CALLEE);
    assert_int_equal(report_order("graph", false, false), LS_CALLS_ORDER_UNSET);
    assert_int_equal(report_order(nullptr, false, false), LS_CALLS_CALLER);
    assert_int_equal(report_order("callee", false, true), LS_CALLS_CALLER);
}

static void bad_values_are_named(void **)
{
    static const char *const cases[][2] = {
        {"graph,sideways", "'sideways'"}, {"branch", "'branch' is not supported"},
        {"-1", "threshold '-1'"},         {"nan", "threshold 'nan'"},
        {"1,1e30", "print limit '1e30'"}, {"5x,flat", "'5x'"},
    };
    for (size_t i = 0; i < LS_COUNT(cases); i++) {
        struct ls_call_options options = ls_call_options_default();
        struct ls_error *error = ls_call_options_parse(&options, cases[i][0]);
        assert_non_null(error);
        assert_non_null(strstr(error->message, cases[i][1]));
        ls_error_destroy(error);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(words_come_in_any_order),
        cmocka_unit_test(a_beginning_means_the_first_word_that_fits),
        cmocka_unit_test(none_ends_the_value),
        cmocka_unit_test(children_put_callers_first_unless_told_otherwise),
        cmocka_unit_test(bad_values_are_named),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
