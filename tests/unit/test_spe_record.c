/* Arm SPE packets, records and their meanings, against values worked out by hand. */
#include "decode/data_src.h"
#include "decode/facts.h"
#include "decode/itrace.h"
#include "decode/spe/meaning.h"
#include "decode/spe/operation.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define BYTES(text) (const uint8_t *)(text), sizeof(text) - 1

static void packets_are_told_apart(void **)
{
    static const struct {
        const uint8_t *bytes;
        size_t left;
        struct ls_spe_packet expected;
    } cases[] = {
        {BYTES("\x00\x00"), {LS_SPE_PACKET_PADDING, 0, 1}},
        {BYTES("\x01"), {LS_SPE_PACKET_END, 0, 1}},
        {BYTES("\x71\1\2\3\4\5\6\7\x80"), {LS_SPE_PACKET_TIMESTAMP, 0, 9, 8, 0x8007060504030201}},
        {BYTES("\x42\x16\xff"), {LS_SPE_PACKET_EVENTS, 0, 2, 1, 0x16}},
        {BYTES("\x62\1\2\3\4\5\6\7\7"), {LS_SPE_PACKET_EVENTS, 0, 5, 4, 0x04030201}},
        {BYTES("\x53\x0e\x01"), {LS_SPE_PACKET_SOURCE, 0, 3, 2, 0x10e}},
        {BYTES("\x65\x80\x5f\0\0"), {LS_SPE_PACKET_CONTEXT, 1, 5, 4, 0x5f80}},
        {BYTES("\x4a\x01"), {LS_SPE_PACKET_OPERATION, 2, 2, 1, 1}},
        {BYTES("\x9a\x01\x00"), {LS_SPE_PACKET_COUNTER, 2, 3, 2, 1}},
        {BYTES("\x22\x99\x05\x00"), {LS_SPE_PACKET_COUNTER, 17, 4, 2, 5}},
        {BYTES("\x20\xb2\1\0\0\0\0\0\0\0"), {LS_SPE_PACKET_ADDRESS, 2, 10, 8, 1}},
        {BYTES("\x22\0\0\0\0\0\0\0"), {LS_SPE_PACKET_ALIGNMENT, 0, 5}},
        {BYTES("\x4b\x00"), {LS_SPE_PACKET_MALFORMED, 0, 1}},
        {BYTES("\x20\x42\x00"), {LS_SPE_PACKET_MALFORMED, 0, 1}},
        {BYTES("\xff"), {LS_SPE_PACKET_MALFORMED, 0, 1}},
        {BYTES("\xb0\1\2"), {LS_SPE_PACKET_CUT_OFF, 0, 3}},
        {BYTES("\x20"), {LS_SPE_PACKET_CUT_OFF, 0, 1}},
    };
    for (size_t i = 0; i < LS_COUNT(cases); i++) {
        struct ls_spe_packet packet = ls_spe_packet_at(cases[i].bytes, cases[i].left, 3);
        assert_int_equal(packet.type, cases[i].expected.type);
        assert_int_equal(packet.index, cases[i].expected.index);
        assert_int_equal(packet.size, cases[i].expected.size);
        assert_int_equal(packet.payload_size, cases[i].expected.payload_size);
        assert_int_equal(packet.payload, cases[i].expected.payload);
    }
}

static struct ls_spe_assembly assemble(const uint8_t *bytes, size_t size)
{
    struct ls_spe_assembly assembly = {};
    for (size_t at = 0; at < size;) {
        struct ls_spe_packet packet = ls_spe_packet_at(bytes + at, size - at, at);
        at += packet.size;
        assert_int_equal(ls_spe_assemble(&assembly, packet), at == size);
    }
    return assembly;
}

static void a_record_keeps_the_fields_that_perf_drops(void **)
{
    struct ls_spe_assembly assembly =
        assemble(BYTES("\x49\x16\x98\x0c\0\x99\x04\0\x9a\x01\0\x9e\x63\0\x43\0\x64\0\0\0\0\x01"));
    const uint64_t *fields = assembly.record.fields;
    assert_true(ls_spe_is_whole(&assembly));
    assert_int_equal(fields[LS_SPE_TOTAL_LATENCY], 12);
    assert_int_equal(fields[LS_SPE_ISSUE_LATENCY], LS_MEASURED | 4);
    assert_int_equal(fields[LS_SPE_TRANSLATION_LATENCY], LS_MEASURED | 1);
    assert_int_equal(ls_spe_form_of(fields[LS_SPE_OPERATION]), LS_SPE_FORM_EXTENDED);
    assert_true(fields[LS_SPE_SOURCE] && fields[LS_SPE_CONTEXT]);
    assert_int_equal(fields[LS_SPE_TIMESTAMP], 0);
}

static void junk_spoils_only_the_record_that_it_is_in(void **)
{
    struct ls_spe_assembly inside = assemble(BYTES("\xb0\1\0\0\0\0\0\0\0\xff\x49\0\x01"));
    struct ls_spe_assembly before = assemble(BYTES("\xff\xb0\1\0\0\0\0\0\0\0\x49\0\x01"));
    struct ls_spe_assembly at_head = assemble(BYTES("\xff\2\0\0\0\0\0\0\0\x49\0\x01"));
    assert_false(ls_spe_is_whole(&inside));
    assert_true(ls_spe_is_whole(&before));
    assert_false(ls_spe_is_whole(&at_head));
}

static void addresses_lose_their_flags_and_tags(void **)
{
    assert_int_equal(ls_spe_code_address(0x8000aaaae4a9b600), 0x0000aaaae4a9b600);
    assert_int_equal(ls_spe_code_address(0xa0ff80008032c618), 0xffff80008032c618);
    assert_int_equal(ls_spe_code_address(0xc0ffd4228fcbb688), 0xffffd4228fcbb688);
    assert_int_equal(ls_spe_code_address(0x20ff80008032c618), 0x00ff80008032c618);
    assert_int_equal(ls_spe_code_address(0xe0ff80008032c618), 0x00ff80008032c618);
    assert_int_equal(ls_spe_data_address(0xb400007fe5aead80), 0x0000007fe5aead80);
    assert_int_equal(ls_spe_data_address(0x0aff403ef1d79e50), 0xffff403ef1d79e50);
}

enum {
    LOAD = LS_SPE_CLASS_LOAD_STORE << 8,
    STORE = LOAD | 1,
    SVE = LS_SPE_CLASS_OTHER << 8 | 0x08,
    BRANCH = LS_SPE_CLASS_BRANCH << 8,
    SOURCE = 1 << 16,
    N1 = 0x413fd0c1,
    HIP12 = 0x480fd060,
    L1_HIT = LS_SPE_L1D_ACCESS,
    L1_MISS = LS_SPE_L1D_ACCESS | LS_SPE_L1D_MISS,
    HITM = LS_SPE_SNOOPED | LS_SPE_MODIFIED,
};
#define AMPERE_ONE 0xc00fac40
#define WORD(op, level, number, snoop)                                                             \
    (LS_SRC(OP, LS_OP_##op) | LS_SRC(LEVEL, level) | LS_SRC(LEVEL_NUM, LS_LEVEL_NUM_##number) |    \
     LS_SRC(SNOOP, LS_SNOOP_##snoop))
#define HIT(level) (LS_LEVEL_##level | LS_LEVEL_HIT)
#define MISS(level) (LS_LEVEL_##level | LS_LEVEL_MISS)
#define PEER LS_SRC(SNOOPX, LS_SNOOPX_PEER)

static const struct {
    struct ls_spe_core core;
    unsigned operation;
    unsigned events;
    unsigned source;
    uint64_t expected;
} accesses[] = {
    /* The source goes first, and events fill what it leaves. */
    {{N1}, LOAD, L1_MISS | HITM, SOURCE | 0x8, WORD(LOAD, HIT(L2), L2, NONE)},
    {{N1}, LOAD, HITM, SOURCE | 0x9, WORD(LOAD, HIT(L2), L2, HITM) | PEER},
    {{N1}, LOAD, L1_HIT, SOURCE | 0xd, WORD(LOAD, LS_LEVEL_NA, NA, NA) | PEER | LS_SRC(REMOTE, 1)},
    {{N1}, LOAD, L1_MISS, SOURCE | 0x108, WORD(LOAD, MISS(L1), L1, NA)},
    {{N1, true}, LOAD, 0, SOURCE | 0xc, WORD(LOAD, HIT(L3), L3, NONE) | PEER},
    {{HIP12}, LOAD, 0, SOURCE | 17, WORD(LOAD, HIT(L2), L2, HITM)},
    {{AMPERE_ONE}, LOAD, 0, SOURCE | 7, WORD(LOAD, HIT(LOCAL_RAM), RAM, NONE)},
    /* A load with no source packet is not source 0. */
    {{N1}, LOAD, L1_MISS | LS_SPE_LLC_MISS, 0, WORD(LOAD, MISS(L3), L3, NA)},
    {{AMPERE_ONE}, LOAD, L1_HIT, 0, WORD(LOAD, HIT(L1), L1, NA)},
    {{HIP12}, LOAD, L1_HIT, 0, WORD(LOAD, HIT(L1), L1, NA)},
    /* Stores */
    {{N1}, STORE, L1_HIT | HITM, 0, WORD(STORE, LS_LEVEL_NA, NA, NA)},
    {{AMPERE_ONE}, STORE, L1_HIT, SOURCE | 1, WORD(STORE, HIT(L1), L1, NA)},
    {{}, STORE, L1_HIT | LS_SPE_L2D_MISS, 0, WORD(STORE, MISS(L2), L2, NA)},
    /* An unknown core has only events. */
    {{}, LOAD, L1_MISS | LS_SPE_RECENTLY_FETCHED, SOURCE, WORD(LOAD, HIT(LFB), LFB, NA)},
    {{},
     SVE,
     L1_HIT | LS_SPE_TLB_MISS,
     0,
     WORD(NA, LS_LEVEL_NA, NA, NA) | LS_SRC(TLB, LS_TLB_WALKER | LS_TLB_MISS)},
    {{N1}, BRANCH, L1_HIT | LS_SPE_TLB_MISS, SOURCE, 0},
};

static void sources_and_events_make_the_word(void **)
{
    static struct ls_spe_meanings meanings;
    ls_spe_meanings_init(&meanings);
    for (size_t i = 0; i < LS_COUNT(accesses); i++) {
        struct ls_spe_sources sources;
        ls_spe_sources_init(&sources, accesses[i].core);
        assert_int_equal(ls_spe_data_src(&meanings, &sources, accesses[i].operation,
                                         ls_spe_event_key(accesses[i].events),
                                         ls_spe_source_code(accesses[i].source)),
                         accesses[i].expected);
    }
}

static void operations_and_events_make_the_groups(void **)
{
    static struct ls_spe_meanings meanings;
    ls_spe_meanings_init(&meanings);
    static const unsigned cases[][3] = {
        {LOAD, L1_MISS, LS_GROUP_MEMORY | LS_GROUP_L1D_ACCESS | LS_GROUP_L1D_MISS},
        {STORE, LS_SPE_REMOTE | HITM, LS_GROUP_MEMORY | LS_GROUP_REMOTE_ACCESS},
        {SVE, 0, LS_GROUP_MEMORY},
        {BRANCH, LS_SPE_TLB_MISS, LS_GROUP_BRANCH | LS_GROUP_TLB_MISS},
        {BRANCH | 0x08, 0, LS_GROUP_BRANCH | LS_GROUP_MEMORY},
        {LS_SPE_CLASS_OTHER << 8, LS_SPE_LLC_ACCESS, LS_GROUP_LLC_ACCESS},
        {0, 0, 0},
    };
    for (size_t i = 0; i < LS_COUNT(cases); i++)
        assert_int_equal(ls_spe_groups(&meanings, cases[i][0], ls_spe_event_key(cases[i][1])),
                         cases[i][2] | LS_GROUP_INSTRUCTIONS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packets_are_told_apart),
        cmocka_unit_test(a_record_keeps_the_fields_that_perf_drops),
        cmocka_unit_test(junk_spoils_only_the_record_that_it_is_in),
        cmocka_unit_test(addresses_lose_their_flags_and_tags),
        cmocka_unit_test(sources_and_events_make_the_word),
        cmocka_unit_test(operations_and_events_make_the_groups),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
