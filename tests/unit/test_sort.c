#include "base/parallel_sort.h"
#include "unit.h"

struct item {
    unsigned key;
    unsigned position;
};

static int compare_keys(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    return LS_COMPARE(a->key, b->key);
}

static void sorts_any_count_and_keeps_ties_in_order(void **)
{
    struct item items[70];
    for (unsigned count = 0; count <= LS_COUNT(items); count++) {
        for (unsigned i = 0; i < count; i++)
            items[i] = (struct item){(i * 7 + count) % 11, i};
        assert_true(ls_sort(items, count, sizeof(*items), compare_keys));
        for (unsigned i = 1; i < count; i++)
            assert_true(items[i - 1].key * count + items[i - 1].position <
                        items[i].key * count + items[i].position);
    }
}

static void sorts_the_same_on_any_threads(void **)
{
    enum {
        COUNT = 20011
    };
    static const unsigned spreads[] = {1, 3, 1000, COUNT}; /* few keys leave slices empty */
    ls_auto_free struct item *expected = calloc(COUNT, sizeof(*expected));
    ls_auto_free struct item *items = calloc(COUNT, sizeof(*items));
    for (size_t spread = 0; spread < LS_COUNT(spreads); spread++) {
        for (unsigned threads = 1; threads <= 27; threads *= 3) {
            for (unsigned i = 0; i < COUNT; i++)
                items[i] = expected[i] = (struct item){i * 7919 % spreads[spread], i};
            assert_true(ls_sort(expected, COUNT, sizeof(*items), compare_keys));
            assert_null(ls_parallel_sort(threads, items, COUNT, sizeof(*items), compare_keys));
            assert_memory_equal(items, expected, COUNT * sizeof(*items));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_any_count_and_keeps_ties_in_order),
        cmocka_unit_test(sorts_the_same_on_any_threads),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
