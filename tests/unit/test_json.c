#include "output/json.h"
#include "unit.h"

#include <math.h>

static void strings_are_valid_and_inert(void **)
{
    static const char *const cases[][2] = {
        {"a\"b\\c", "\"a\\\"b\\\\c\""},
        {"</script>", "\"\\u003c/script>\""},
        {"\n\x1b\x7f\xc2\x9b", "\"\\u000a\\u001b\\u007f\\u009b\""},
        {"\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80", "\"\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80\""},
        {"\xe2\x80\xa8", "\"\\u2028\""},
        {"\xff\xc0\x80", "\"\\ufffd\\ufffd\\ufffd\""},
        {"\xed\xa0\x80", "\"\\ufffd\\ufffd\\ufffd\""},
        {"a\xe2\x82", "\"a\\ufffd\\ufffd\""},
        {nullptr, "null"},
    };
    for (size_t i = 0; i < LS_COUNT(cases); i++) {
        LS_AUTO(ls_text_free) struct ls_text text = {};
        ls_json_string(&(struct ls_json){&text}, nullptr, cases[i][0]);
        assert_string_equal(ls_text_string(&text), cases[i][1]);
    }
}

static void only_shallow_values_start_lines(void **)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    struct ls_json json = {&text, 1};
    ls_json_object(&json, nullptr);
    ls_json_array(&json, "empty");
    ls_json_end_array(&json);
    ls_json_array(&json, "values");
    ls_json_unsigned(&json, nullptr, UINT64_MAX);
    ls_json_signed(&json, nullptr, -1);
    ls_json_real(&json, nullptr, 0.25);
    ls_json_real(&json, nullptr, NAN);
    ls_json_bool(&json, nullptr, true);
    ls_json_end_array(&json);
    ls_json_address(&json, "ip", 0xffffffff81000000);
    ls_json_end_object(&json);
    assert_string_equal(ls_text_string(&text),
                        "{\n  \"empty\": [],\n"
                        "  \"values\": [18446744073709551615, -1, 0.25, null, true],\n"
                        "  \"ip\": \"0xffffffff81000000\"\n}\n");
}

static void cut_items_are_counted_and_what_follows_is_whole(void **)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    struct ls_json_limits limits = {.most_bytes = 3, .most_items = 1};
    struct ls_json json = {&text, .limits = &limits};
    ls_json_object(&json, nullptr);
    ls_json_array(&json, "items");
    for (unsigned i = 0; i < 3; i++) {
        ls_json_object(&json, nullptr);
        ls_json_array(&json, "inner");
        ls_json_unsigned(&json, nullptr, 7);
        ls_json_unsigned(&json, nullptr, 8);
        ls_json_end_array(&json);
        ls_json_string(&json, "name", i == 2 ? "long" : "abc");
        ls_json_end_object(&json);
    }
    ls_json_end_array(&json);
    ls_json_object(&json, "next");
    ls_json_bool(&json, "whole", true);
    ls_json_end_object(&json);
    ls_json_end_object(&json);
    assert_string_equal(ls_text_string(&text), "{\"items\": [{\"inner\": [7], \"name\": \"abc\"}], "
                                               "\"next\": {\"whole\": true}}\n");
    assert_int_equal(limits.cut_items, 2 + 3);
    assert_int_equal(limits.cut_texts, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(strings_are_valid_and_inert),
        cmocka_unit_test(only_shallow_values_start_lines),
        cmocka_unit_test(cut_items_are_counted_and_what_follows_is_whole),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
