#include "unit.h"

#include "timeline/map_tree.h"

#include <sys/mman.h>

enum {
    ADDRESSES = 96,
    STATES = 600,
};

struct model {
    uint32_t root;
    uint32_t mappings[ADDRESSES];
};

static void check(const struct ls_map_forest *forest, const struct model *model)
{
    for (uint64_t address = 0; address < ADDRESSES; address++) {
        struct ls_piece piece = ls_map_tree_find(forest, model->root, address);
        assert_true(piece.start <= address && address < piece.end);
        for (uint64_t at = piece.start; at < LS_MIN(piece.end, ADDRESSES); at++)
            assert_int_equal(model->mappings[at], piece.mapping);
    }
}

/* Each state grows from a random earlier one, as after a fork, by a few mappings or gaps. */
static void every_past_state_stays_true(void **)
{
    struct ls_map_forest forest = {};
    ls_auto_free struct model *models = calloc(STATES, sizeof(*models));
    uint64_t seed = 3;

    for (uint32_t i = 1; i < STATES; i++) {
        struct model *model = &models[i];
        *model = models[i - 1 - next_random(&seed) % LS_MIN(i, 5)];
        for (uint32_t step = 0; step <= i % 3; step++) {
            struct ls_piece piece = {.start = next_random(&seed) % (ADDRESSES - 16)};
            piece.end = piece.start + 1 + next_random(&seed) % 16;
            piece.mapping = next_random(&seed) % 8 ? i * 3 + step : 0;
            model->root = ls_map_tree_put(&forest, model->root, piece);
            for (uint64_t at = piece.start; at < piece.end; at++)
                model->mappings[at] = piece.mapping;
        }
        ls_map_forest_freeze(&forest);
    }
    assert_false(forest.failed);
    for (size_t i = 0; i < STATES; i++)
        check(&forest, &models[i]);
    ls_vector_free(&forest.nodes);
}

static void a_mapping_costs_a_logarithm(void **)
{
    enum {
        MAPPINGS = 20000
    };
    struct ls_map_forest forest = {};
    uint32_t root = 0;
    for (uint64_t page = 1; page <= MAPPINGS; page++) {
        root = ls_map_tree_put(&forest, root, (struct ls_piece){page << 12, (page + 1) << 12, 1});
        ls_map_forest_freeze(&forest);
    }
    assert_in_range(forest.nodes.count, MAPPINGS, MAPPINGS * 20);
    ls_vector_free(&forest.nodes);
}

static void the_forest_fails_just_past_its_limit(void **)
{
    size_t size = LS_MAX_MAP_NODES * sizeof(struct ls_map_node);
    void *untouched = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_ptr_not_equal(untouched, MAP_FAILED);
    struct ls_map_forest forest = {.nodes = {untouched, LS_MAX_MAP_NODES - 1, LS_MAX_MAP_NODES}};
    uint32_t root = ls_map_tree_put(&forest, 0, (struct ls_piece){1, 2, 7});
    assert_false(forest.failed);
    assert_int_equal(ls_map_tree_find(&forest, root, 1).mapping, 7);
    ls_map_tree_put(&forest, root, (struct ls_piece){2, 3, 8});
    assert_true(forest.failed);
    munmap(untouched, size);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_past_state_stays_true),
        cmocka_unit_test(a_mapping_costs_a_logarithm),
        cmocka_unit_test(the_forest_fails_just_past_its_limit),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
