#include "base/sort.h"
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

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(sorts_any_count_and_keeps_ties_in_order)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
