#include "base/hash_batch.h"
#include "base/join.h"
#include "unit.h"

enum {
    TABLES = 3,
    KEYS = 5000,
};

struct entry {
    uint64_t key;
    uint64_t tables; /* a bit for each that had it; 0 once it is spent */
};

static void absorb(const void *, void *heir, void *entry)
{
    struct entry *sum = heir, *part = entry;
    sum->tables += part->tables;
    part->tables = 0;
}

static void the_first_table_inherits_even_when_hashes_collide(void **)
{
    struct ls_hash tables[TABLES];
    for (unsigned table = 0; table < TABLES; table++) {
        tables[table] = ls_hash_of(sizeof(uint64_t), sizeof(struct entry));
        for (uint64_t key = 0; key < KEYS; key++) {
            if (!(key >> table & 1))
                continue;
            struct entry *entry = ls_hash_put_hashed(&tables[table], &key, ls_hash_mix(0, key / 5));
            assert_non_null(entry);
            entry->tables = LS_BIT(table);
        }
    }
    assert_null(ls_join_tables(&(struct ls_join){TABLES, tables, sizeof(*tables), absorb}));
    for (unsigned table = 0; table < TABLES; table++) {
        for (size_t i = 0; i < tables[table].count; i++) {
            const struct entry *entry = ls_hash_at(&tables[table], i);
            bool is_first = entry->key % LS_BIT(table) == 0;
            assert_int_equal(entry->tables, is_first ? entry->key % LS_BIT(TABLES) : 0);
        }
        ls_hash_free(&tables[table]);
    }
}

static void keys_that_repeat_in_one_call_get_one_index(void **)
{
    LS_AUTO(ls_hash_free) struct ls_hash table = ls_hash_of(sizeof(uint64_t), sizeof(struct entry));
    struct entry keys[LS_PUT_AT_ONCE];
    for (size_t i = 0; i < LS_COUNT(keys); i++)
        keys[i] = (struct entry){i % 50, i};
    uint32_t indices[LS_PUT_AT_ONCE];
    assert_true(
        ls_hash_put_all(&table, keys, sizeof(uint64_t), sizeof(*keys), LS_COUNT(keys), indices));
    assert_int_equal(table.count, 50);
    for (size_t i = 0; i < LS_COUNT(keys); i++)
        assert_int_equal(indices[i], i % 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_table_inherits_even_when_hashes_collide),
        cmocka_unit_test(keys_that_repeat_in_one_call_get_one_index),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
