#include "unit.h"

#include "base/cursor.h"
#include "base/intern.h"
#include "base/pool.h"
#include "base/ranges.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

static void cursor_stops_at_the_end(void **)
{
    const uint8_t bytes[] = {1, 2, 3, 4, 5, 6};
    struct ls_cursor cursor = ls_cursor_over(bytes, sizeof(bytes), true);
    assert_int_equal(ls_cursor_u32(&cursor), 0x01020304);
    assert_false(cursor.overrun);
    assert_int_equal(ls_cursor_u32(&cursor), 0);
    assert_true(cursor.overrun);
    assert_int_equal(ls_cursor_left(&cursor), 0);

    cursor = ls_cursor_over(bytes, sizeof(bytes), false);
    assert_null(ls_cursor_take_array(&cursor, LS_BIT(63), 2));
}

static void hash_table_counts_like_an_array(void **)
{
    enum {
        KEYS = 5000
    };
    struct entry {
        uint64_t key[2];
        uint64_t count;
    };
    uint64_t expected[KEYS] = {};
    LS_AUTO(ls_hash_free) struct ls_hash table = ls_hash_of(16, sizeof(struct entry));

    uint64_t seed = 1;
    for (int i = 0; i < 3 * KEYS; i++) {
        uint64_t number = next_random(&seed) % KEYS;
        struct entry *entry = ls_hash_put(&table, (uint64_t[]){number % 7, number << 6});
        assert_int_equal((uintptr_t)ls_hash_at(&table, 0) % 64, 0);
        entry->count++;
        expected[number]++;
    }
    for (uint64_t number = 0; number < KEYS; number++) {
        const struct entry *entry = ls_hash_find(&table, (uint64_t[]){number % 7, number << 6});
        assert_int_equal(entry ? entry->count : 0, expected[number]);
    }
}

static void interner_gives_dense_ids(void **)
{
    LS_AUTO(ls_interner_free) struct ls_interner interner = {};
    const char *words[] = {"head", "", "tail", "head", ""};
    const uint32_t ids[] = {0, 1, 2, 0, 1};
    for (size_t i = 0; i < LS_COUNT(words); i++) {
        uint32_t id;
        assert_true(ls_intern(&interner, words[i], strlen(words[i]), &id));
        assert_int_equal(id, ids[i]);
        assert_string_equal(ls_interned(&interner, id)->bytes, words[i]);
    }
}

static void numbers_print_as_printf_does(void **)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    uint64_t seed = 2;
    for (int i = 0; i < 20000; i++) {
        uint64_t value = next_random(&seed) >> i % 64;
        int64_t negative = -(int64_t)(value >> 1);
        int width = i % 23;
        text.length = 0;
        ls_text_unsigned(&text, value, width, ' ');
        ls_text_hex(&text, value, width, '0');
        ls_text_signed(&text, negative, width, ' ');
        ls_text_signed(&text, negative, width, '0');

        char expected[128];
        snprintf(expected, sizeof(expected), "%*" PRIu64 "%0*" PRIx64 "%*" PRId64 "%0*" PRId64,
                 width, value, width, value, width, negative, width, negative);
        assert_string_equal(ls_text_string(&text), expected);
    }
}

static void control_characters_and_bad_utf8_are_made_inert(void **)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    const char *hostile = "a\x1b[2J\n\xc2\x9b\xff\xed\xa0\x80 caf\xc3\xa9 \xe2\x82";
    ls_text_printable(&text, hostile, strlen(hostile));
    assert_string_equal(ls_text_string(&text), "a?[2J??????? caf\xc3\xa9 ??");
}

static void ranges_stop_at_bad_text(void **)
{
    const char *list = "0-3,8,9-2";
    struct ls_range range;
    assert_true(ls_range_next(&list, &range) && range.first == 0 && range.last == 3);
    assert_true(ls_range_next(&list, &range) && range.first == 8 && range.last == 8);
    assert_false(ls_range_next(&list, &range));
    assert_string_equal(list, "9-2");
}

static struct ls_error *fail_from_task_40(void *, unsigned, size_t task)
{
    return task < 40 ? nullptr : ls_fail(LS_ERROR_INPUT, "task %zu", task);
}

static struct ls_error *count_in_order(void *context, unsigned, size_t task)
{
    size_t *finished = context;
    return (*finished)++ == task ? nullptr : ls_fail(LS_ERROR_INPUT, "out of order");
}

static void pool_finishes_in_order_up_to_the_first_failure(void **)
{
    for (unsigned threads = 1; threads <= 8; threads++) {
        size_t finished = 0;
        LS_AUTO(ls_error_cleanup)
        struct ls_error *error =
            ls_parallel_ordered(threads, 100, fail_from_task_40, count_in_order, &finished);
        assert_string_equal(error->message, "task 40");
        assert_int_equal(finished, 40);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cursor_stops_at_the_end),
        cmocka_unit_test(hash_table_counts_like_an_array),
        cmocka_unit_test(interner_gives_dense_ids),
        cmocka_unit_test(numbers_print_as_printf_does),
        cmocka_unit_test(control_characters_and_bad_utf8_are_made_inert),
        cmocka_unit_test(ranges_stop_at_bad_text),
        cmocka_unit_test(pool_finishes_in_order_up_to_the_first_failure),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
