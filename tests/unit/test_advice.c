/* Each predicted layout is checked against the compiler's own for the struct as advised. */
#include "analysis/explain/advice.h"
#include "unit.h"

#define MEMBER_AS(outer, field, its_type)                                                          \
    {.name = #field,                                                                               \
     .type = (its_type),                                                                           \
     .offset = offsetof(outer, field),                                                             \
     .size = sizeof(((outer *)0)->field),                                                          \
     .alignment = __alignof__(((outer *)0)->field)}
#define MEMBER(outer, field) MEMBER_AS(outer, field, &long_type)
#define STRUCT(outer, list)                                                                        \
    {.kind = LS_TYPE_STRUCT,                                                                       \
     .name = #outer,                                                                               \
     .size = sizeof(outer),                                                                        \
     .alignment = alignof(outer),                                                                  \
     .members = (list),                                                                            \
     .member_count = LS_COUNT(list)}
#define ADVISE(fixture, type, ...)                                                                 \
    advise(fixture, type, (const struct use[]){__VA_ARGS__},                                       \
           sizeof((const struct use[]){__VA_ARGS__}) / sizeof(struct use))
#define FIXTURE(name)                                                                              \
    LS_AUTO(free_fixture)                                                                          \
    struct fixture name = {                                                                        \
        .storage = LS_STORAGE_GLOBAL,                                                              \
        .finding = {.neighbours = LS_NEIGHBOURS_MEMBERS, .line_size = 64},                         \
    }

static const struct ls_type long_type = {.name = "long", .size = 8, .alignment = 8};

struct queue {
    long head;
    long tail;
    long size;
};
static const struct ls_member queue_members[] = {
    MEMBER(struct queue, head), MEMBER(struct queue, tail), MEMBER(struct queue, size)};
static const struct ls_type queue_type = STRUCT(struct queue, queue_members);

struct use {
    uint64_t offset;
    int writer; /* a thread, or 0 */
    int reader;
    bool atomic;
};

struct fixture {
    enum ls_storage storage;
    struct ls_finding finding;
    struct ls_findings findings;
};

static void free_fixture(struct fixture *fixture)
{
    ls_finding_free(&fixture->finding);
    ls_findings_free(&fixture->findings);
}

static const struct ls_advice *advise(struct fixture *fixture, const struct ls_type *type,
                                      const struct use *uses, size_t count)
{
    struct ls_finding *finding = &fixture->finding;
    struct ls_object object = {
        .name = "data", .is_named = type, .storage = fixture->storage, .type = type, .size = 8};
    assert_true(LS_PUSH(&finding->objects, object));
    for (const struct use *use = uses; use < uses + count; use++) {
        struct ls_part part = {.offset = use->offset,
                               .size = 8,
                               .line_offset = (int64_t)use->offset,
                               .truly_shared = use->writer && use->reader};
        struct ls_accessor writer = {
            .tid = use->writer, .site.file = "app", .writes = 1, .atomic = use->atomic};
        struct ls_accessor reader = {
            .tid = use->reader, .site.file = "app", .reads = 1, .writes = use->atomic};
        assert_true(!use->writer || LS_PUSH(&part.accessors, writer));
        assert_true(!use->reader || LS_PUSH(&part.accessors, reader));
        assert_true(LS_PUSH(&finding->parts, part));
    }
    assert_null(ls_advise(nullptr, &fixture->findings, finding));
    return &finding->advice;
}

/* The names in order, with a bar before each that is to be aligned. */
static void assert_layout(const struct ls_advice *advice, const char *expected, size_t size)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    LS_FOR_EACH(member, &advice->layout)
        ls_text_printf(&text, "%s%s ", member->starts_line ? "|" : "", member->name);
    assert_string_equal(ls_text_string(&text), expected);
    assert_int_equal(advice->new_size, size);
}

static void assert_says(const struct ls_advice *advice, const char *words)
{
    if (!strstr(advice->text, words))
        fail_msg("\"%s\" lacks \"%s\"", advice->text, words);
}

static void two_writers_need_one_alignas(void **)
{
    struct fixed {
        long head;
        alignas(64) long tail;
        long size;
    };
    FIXTURE(fixture);
    fixture.storage = LS_STORAGE_HEAP;
    const struct ls_advice *advice = ADVISE(&fixture, &queue_type, {0, 1}, {8, 2});
    assert_layout(advice, "head |tail size ", sizeof(struct fixed));
    assert_string_equal(advice->text,
                        "In `struct queue`, declare `tail` with alignas(64), so that it starts a "
                        "new line. The struct grows from 24 to 128 bytes. malloc does not give "
                        "this alignment: use aligned_alloc(64, size). Include <stdalign.h>.");
}

static void what_one_writer_reads_stays_with_it(void **)
{
    FIXTURE(fixture);
    assert_layout(ADVISE(&fixture, &queue_type, {0, 1}, {8, 0, 1}, {16, 2}), "head tail |size ",
                  128);
}

static void interleaved_writers_are_reordered(void **)
{
    struct fixed {
        long head, size;
        alignas(64) long tail;
    };
    FIXTURE(fixture);
    const struct ls_advice *advice = ADVISE(&fixture, &queue_type, {0, 1}, {8, 2}, {16, 1});
    assert_int_equal(advice->remedy, LS_REMEDY_REORDER_MEMBERS);
    assert_layout(advice, "head size |tail ", sizeof(struct fixed));
}

static void the_change_goes_in_the_inner_type_and_then_the_outer(void **)
{
    struct outer {
        long a, b;
        struct queue queue;
    };
    struct fixed {
        long a;
        alignas(64) long b;
        struct {
            long head;
            alignas(64) long tail;
            long size;
        } queue;
    };
    const struct ls_member members[] = {MEMBER(struct outer, a), MEMBER(struct outer, b),
                                        MEMBER_AS(struct outer, queue, &queue_type)};
    const struct ls_type type = STRUCT(struct outer, members);
    FIXTURE(inner);
    const struct ls_advice *advice = ADVISE(&inner, &type, {0, 3}, {16, 1}, {24, 2});
    assert_string_equal(advice->subject, "struct queue");
    assert_null(advice->also);

    FIXTURE(both);
    advice = ADVISE(&both, &type, {0, 3}, {8, 4}, {16, 1}, {24, 2});
    assert_layout(advice->also, "a |b queue ", sizeof(struct fixed));
}

static void a_flexible_array_stays_last(void **)
{
    struct ring {
        long head, tail, size;
        long slots[];
    };
    struct fixed {
        long head, size;
        alignas(64) long tail;
        long slots[];
    };
    const struct ls_member members[] = {
        MEMBER(struct ring, head),
        MEMBER(struct ring, tail),
        MEMBER(struct ring, size),
        {.name = "slots", .type = &long_type, .offset = 24, .alignment = 8}};
    const struct ls_type type = STRUCT(struct ring, members);
    FIXTURE(fixture);
    assert_layout(ADVISE(&fixture, &type, {0, 1}, {8, 2}, {16, 1}), "head size |tail slots ",
                  sizeof(struct fixed));
}

static void elements_are_padded(void **)
{
    struct ls_type array = {
        .kind = LS_TYPE_ARRAY, .size = 96, .element = &queue_type, .element_count = 4};
    FIXTURE(structs);
    structs.finding.neighbours = LS_NEIGHBOURS_ELEMENTS;
    assert_layout(ADVISE(&structs, &array, {0, 1}, {24, 2}), "|head tail size ", 64);

    array.element = &long_type;
    FIXTURE(scalars);
    scalars.finding.neighbours = LS_NEIGHBOURS_ELEMENTS;
    scalars.finding.line_size = 128;
    const struct ls_advice *advice = ADVISE(&scalars, &array, {0, 1}, {8, 2});
    assert_layout(advice, "|value ", 128);
    assert_says(advice, "each element of `data` a `struct padded { alignas(128) long value; }`");
}

static void adjacent_lines_take_twice_the_alignment(void **)
{
    FIXTURE(fixture);
    fixture.finding.kind = LS_ADJACENT_LINE_SHARING;
    const struct ls_advice *advice = ADVISE(&fixture, &queue_type, {0, 1}, {8, 2});
    assert_layout(advice, "head |tail size ", 256);
    assert_says(advice, "alignas(128)");
}

static void each_language_has_its_words(void **)
{
    struct ls_type type = queue_type;
    FIXTURE(kernel);
    kernel.storage = LS_STORAGE_KERNEL;
    assert_says(ADVISE(&kernel, &type, {0, 1}, {8, 2}), "____cacheline_aligned_in_smp");

    type.language = LS_LANGUAGE_CPP;
    FIXTURE(cpp);
    cpp.storage = LS_STORAGE_HEAP;
    assert_says(ADVISE(&cpp, &type, {0, 1}, {8, 2}), "`new` gives this alignment");

    type.language = LS_LANGUAGE_RUST;
    FIXTURE(rust);
    const struct ls_advice *advice = ADVISE(&rust, &type, {0, 1}, {8, 2});
    assert_says(advice, "wrap `tail` in `#[repr(align(64))] struct Padded<T>(T);`");
    assert_layout(advice, "|tail head size ", 128);
}

static void true_sharing_is_not_padded(void **)
{
    FIXTURE(counter);
    counter.finding.kind = LS_TRUE_SHARING;
    const struct ls_advice *advice = ADVISE(&counter, &queue_type, {0, 1, 2, true});
    assert_int_equal(advice->remedy, LS_REMEDY_NONE);
    assert_says(advice, "Padding will not help");
    assert_says(advice, "If it is a counter, give each thread its own");

    FIXTURE(mixed);
    mixed.finding.kind = LS_MIXED_SHARING;
    advice = ADVISE(&mixed, &queue_type, {0, 1, 2}, {8, 1});
    assert_layout(advice, "head |tail size ", 128);
    assert_says(advice, "One thread writes it and others read it");
}

static void nameless_data_goes_by_offsets(void **)
{
    FIXTURE(fixture);
    fixture.finding.neighbours = LS_NEIGHBOURS_UNKNOWN;
    const struct ls_advice *advice = ADVISE(&fixture, nullptr, {0, 1}, {8, 1}, {32, 2});
    assert_says(advice, "bytes 0-15 and 32-39");
    assert_says(advice, "build with -g");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_writers_need_one_alignas),
        cmocka_unit_test(what_one_writer_reads_stays_with_it),
        cmocka_unit_test(interleaved_writers_are_reordered),
        cmocka_unit_test(the_change_goes_in_the_inner_type_and_then_the_outer),
        cmocka_unit_test(a_flexible_array_stays_last),
        cmocka_unit_test(elements_are_padded),
        cmocka_unit_test(adjacent_lines_take_twice_the_alignment),
        cmocka_unit_test(each_language_has_its_words),
        cmocka_unit_test(true_sharing_is_not_padded),
        cmocka_unit_test(nameless_data_goes_by_offsets),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
