#include "decode/data_src_text.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void expect(void (*put)(struct ls_text *, uint64_t), uint64_t value, const char *expected)
{
    LS_AUTO(ls_text_free) struct ls_text text = {};
    ls_text_put(&text, "earlier");
    put(&text, value);
    assert_string_equal(ls_text_string(&text) + strlen("earlier"), expected);
}

static void whole_words(void **)
{
    expect(ls_src_put_all, 0x11868100242,
           "|OP LOAD|LVL LFB/MAB hit|SNP None|TLB L1 or L2 hit|LCK No|BLK  N/A");
    expect(ls_src_put_all, 0x1e05080184, "|OP STORE|LVL L1 miss|SNP N/A|TLB N/A|LCK N/A|BLK  N/A");
    expect(ls_src_put_all, 0, "|OP No|LVL N/A|SNP N/A|TLB N/A|LCK No|BLK  N/A");
}

static void a_level_number_wins_over_level_bits(void **)
{
    uint64_t bits = LS_SRC(LEVEL, LS_LEVEL_HIT | LS_LEVEL_L2 | LS_LEVEL_L3) | LS_SRC(REMOTE, 1);
    expect(ls_src_put_level, bits, "L2 or L3 hit");
    expect(ls_src_put_level,
           bits | LS_SRC(LEVEL_NUM, LS_LEVEL_NUM_RAM) | LS_SRC(HOPS, LS_HOPS_NODE),
           "Remote node, same socket RAM hit");
    expect(ls_src_put_level, LS_SRC(LEVEL_NUM, LS_LEVEL_NUM_CXL), "CXL ");
    expect(ls_src_put_level, LS_SRC(LEVEL, LS_LEVEL_MISS), "N/A");
}

static void a_reserved_hop_count_is_left_out(void **)
{
    expect(ls_src_put_level, LS_SRC(LEVEL_NUM, LS_LEVEL_NUM_L3) | LS_SRC(HOPS, 7), "L3 ");
}

static void several_bits_are_all_named(void **)
{
    expect(ls_src_put_snoop, LS_SRC(SNOOP, LS_SNOOP_HITM) | LS_SRC(SNOOPX, LS_SNOOPX_PEER),
           "HitM or Peer");
    expect(ls_src_put_tlb, LS_SRC(TLB, LS_TLB_HIT | LS_TLB_MISS), "N/A hit miss");
    expect(ls_src_put_blocked, LS_SRC(BLOCK, LS_BLOCK_DATA | LS_BLOCK_ADDRESS), " Data Addr");
}

static void page_sizes(void **)
{
    expect(ls_put_page_size, 0, "N/A");
    expect(ls_put_page_size, 4096, "4K");
    expect(ls_put_page_size, LS_BIT(21), "2M");
    expect(ls_put_page_size, LS_BIT(30), "1024M");
    expect(ls_put_page_size, LS_BIT(42), "4096G");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_words),
        cmocka_unit_test(a_level_number_wins_over_level_bits),
        cmocka_unit_test(a_reserved_hop_count_is_left_out),
        cmocka_unit_test(several_bits_are_all_named),
        cmocka_unit_test(page_sizes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
