#include "decode/spe/meaning.h"
#include "decode/spe/packet_text.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void packets_read_as_in_perfs_dump(void **)
{
    static const struct {
        uint8_t bytes[LS_SPE_MAX_PACKET];
        const char *text;
        uint64_t midr;
    } cases[] = {
        {{0xb0, 0x18, 0xc6, 0, 0, 0, 0, 0xff, 0xa0}, "PC 0xff00000000c618 el1 ns=1"},
        {{0xb3, 0x40, 0, 0, 0, 0, 0, 0, 0xca}, "PA 0x40 ns=1 ch=1 pat=a"},
        {{0xb6, 0x01}, "ADDR 0x1 (6)"},
        {{0x9a, 0x01, 0x01}, "LAT 257 XLAT"},
        {{0x65, 0x0e}, "CONTEXT 0xe el2"},
        {{0x49, 0x17}, "ST AT AR"},
        {{0x49, 0xbc}, "LD SVE-SME-REG EVLEN 256 PRED SG"},
        {{0x48, 0x9e}, "SME-OTHER ETS 1024 FP"},
        {{0x4a, 0x12}, "B IND CR-RET"},
        {{0x52, 0x02, 0x30}, "EV RETIRED IMPDEF:12,13"},
        {{0x52, 0x02, 0x30}, "EV RETIRED LATE-PREFETCH IMPDEF:13", LS_SPE_NEOVERSE_N1},
        {{0x48, 0x81}, "OTHER"},
        {{0x4b, 0x31}, "Bad packet!"},
        {{0x20, 0x42}, "Bad packet!"},
        {{0xff}, "Bad packet!"},
    };
    for (size_t i = 0; i < LS_COUNT(cases); i++) {
        LS_AUTO(ls_text_free) struct ls_text text = {};
        ls_spe_put_packet(&text, ls_spe_packet_at(cases[i].bytes, LS_SPE_MAX_PACKET, 0),
                          cases[i].midr);
        assert_string_equal(ls_text_string(&text), cases[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packets_read_as_in_perfs_dump),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
