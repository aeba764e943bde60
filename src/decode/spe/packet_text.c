#include "decode/spe/packet_text.h"

#include "decode/spe/meaning.h"
#include "decode/spe/operation.h"

enum {
    MOST_WORDS = 7,
    LATE_PREFETCH = 1 << 12, /* on Neoverse N1 */
};

#define IF(bit, text) {text, LS_SPE_OP_##bit, LS_SPE_OP_##bit}
#define LINKAGE(kind, text) {text, LS_SPE_OP_LINKAGE, LS_SPE_OP_##kind}

/* A form's name, then its vector length if it has one, then each word whose bits match. */
static const struct {
    const char *name;
    struct word {
        const char *text;
        uint8_t mask;
        uint8_t value;
    } words[MOST_WORDS];
} form_texts[LS_SPE_FORMS] = {
    [LS_SPE_FORM_UNKNOWN] = {""},
    [LS_SPE_FORM_OTHER] = {"OTHER",
                           {IF(ADVANCED_SIMD, " ASE"),
                            IF(FLOAT, " FP"),
                            IF(CONDITIONAL, " COND-SELECT"),
                            {" INSN-OTHER", LS_SPE_OP_CONDITIONAL, 0}}},
    [LS_SPE_FORM_SVE_OTHER] = {"SVE-OTHER EVLEN ", {IF(FLOAT, " FP"), IF(PREDICATED, " PRED")}},
    [LS_SPE_FORM_SME_OTHER] = {"SME-OTHER ETS ", {IF(FLOAT, " FP")}},
    [LS_SPE_FORM_GENERAL] = {" GP-REG"},
    [LS_SPE_FORM_SIMD_FP] = {" SIMD-FP"},
    [LS_SPE_FORM_UNSPECIFIED] = {" UNSPEC-REG"},
    [LS_SPE_FORM_SYSTEM_REGISTER] = {" NV-SYSREG"},
    [LS_SPE_FORM_MEMORY_TAG] = {" MTE-TAG"},
    [LS_SPE_FORM_MEMCPY] = {" MEMCPY"},
    [LS_SPE_FORM_MEMSET] = {" MEMSET"},
    [LS_SPE_FORM_EXTENDED] = {"", {IF(ATOMIC, " AT"), IF(EXCLUSIVE, " EXCL"), IF(ORDERED, " AR")}},
    [LS_SPE_FORM_SVE] = {" SVE-SME-REG EVLEN ", {IF(PREDICATED, " PRED"), IF(SCATTERED, " SG")}},
    [LS_SPE_FORM_GUARDED_STACK] = {" GCS", {IF(GUARDED, " COMM")}},
    [LS_SPE_FORM_BRANCH] = {"B",
                            {IF(CONDITIONAL, " COND"), IF(INDIRECT, " IND"), IF(GUARDED, " GCS"),
                             LINKAGE(CALL, " CR-BL"), LINKAGE(RETURN, " CR-RET"),
                             LINKAGE(JUMP, " CR-NON-BL-RET")}},
};

/* By bit. */
static const char *const event_names[] = {
    "EXCEPTION-GEN", "RETIRED",          "L1D-ACCESS",
    "L1D-REFILL",    "TLB-ACCESS",       "TLB-REFILL",
    "NOT-TAKEN",     "MISPRED",          "LLC-ACCESS",
    "LLC-REFILL",    "REMOTE-ACCESS",    "ALIGNMENT",
    [16] = "TXN",    "SVE-PARTIAL-PRED", "SVE-EMPTY-PRED",
    "L2D-ACCESS",    "L2D-MISS",         "HITM",
    "LFB",           "SNOOPED",          "STREAMING-SVE",
    "SMCU",
};

static void put_decimal(struct ls_text *text, const char *label, uint64_t value)
{
    ls_text_put(text, label);
    ls_text_signed(text, (int64_t)value, 0, ' ');
}

static void put_hex(struct ls_text *text, const char *label, uint64_t value)
{
    ls_text_put(text, label);
    ls_text_hex(text, value, 0, ' ');
}

static void put_operation(struct ls_text *text, struct ls_spe_packet packet)
{
    uint64_t operation = ls_spe_slot_of(packet).tag | packet.payload;
    enum ls_spe_form form = ls_spe_form_of(operation);
    if (operation >> 8 == LS_SPE_CLASS_LOAD_STORE)
        ls_text_put(text, operation & LS_SPE_OP_STORE ? "ST" : "LD");
    else if (form == LS_SPE_FORM_UNKNOWN)
        ls_text_put(text, "OTHER");
    ls_text_put(text, form_texts[form].name);
    uint32_t bits = ls_spe_vector_bits(operation);
    if (bits)
        ls_text_unsigned(text, bits, 0, ' ');
    for (const struct word *word = form_texts[form].words; word->text; word++)
        if ((operation & word->mask) == word->value)
            ls_text_put(text, word->text);
}

static void put_events(struct ls_text *text, uint64_t events, uint64_t midr)
{
    ls_text_put(text, "EV");
    for (size_t bit = 0; bit < LS_COUNT(event_names); bit++) {
        if (events & LS_BIT(bit) && event_names[bit]) {
            ls_text_char(text, ' ');
            ls_text_put(text, event_names[bit]);
            events &= ~LS_BIT(bit);
        }
    }
    if (events & LATE_PREFETCH && ls_spe_model_of(midr) == LS_SPE_NEOVERSE_N1) {
        ls_text_put(text, " LATE-PREFETCH");
        events &= ~(uint64_t)LATE_PREFETCH;
    }
    for (const char *label = " IMPDEF:"; events; events &= events - 1, label = ",")
        put_decimal(text, label, __builtin_ctzll(events));
}

static void put_address(struct ls_text *text, struct ls_spe_packet packet)
{
    static const char *const labels[] = {
        "PC 0x", "TGT 0x", "VA 0x", "PA 0x", "PBT 0x", [LS_SPE_FIELDS] = "ADDR 0x",
    };
    enum ls_spe_field field = ls_spe_slot_of(packet).field;
    uint64_t payload = packet.payload;
    bool whole = field == LS_SPE_VIRTUAL || field == LS_SPE_FIELDS;
    put_hex(text, labels[field], whole ? payload : ls_spe_address(payload, false));
    if (field == LS_SPE_FIELDS) {
        put_decimal(text, " (", packet.index);
        ls_text_char(text, ')');
    } else if (field == LS_SPE_PHYSICAL) {
        put_decimal(text, " ns=", payload >> 63);
        put_decimal(text, " ch=", ls_bits(payload, 62, 1));
        put_hex(text, " pat=", ls_bits(payload, 56, 4));
    } else if (!whole) {
        put_decimal(text, " el", ls_spe_exception_level(payload));
        put_decimal(text, " ns=", payload >> 63);
    }
}

static void put_counter(struct ls_text *text, struct ls_spe_packet packet)
{
    static const char *const names[] = {" TOT", " ISSUE", " XLAT"};
    put_decimal(text, "LAT ", packet.payload);
    ls_text_put(text, packet.index < LS_COUNT(names) ? names[packet.index] : " ");
}

void ls_spe_put_packet(struct ls_text *text, struct ls_spe_packet packet, uint64_t midr)
{
    switch ((enum ls_spe_packet_type)packet.type) {
    case LS_SPE_PACKET_MALFORMED:
    case LS_SPE_PACKET_CUT_OFF:
        ls_text_put(text, "Bad packet!");
        break;
    case LS_SPE_PACKET_PADDING:
    case LS_SPE_PACKET_ALIGNMENT:
        ls_text_put(text, "PAD");
        break;
    case LS_SPE_PACKET_END:
        ls_text_put(text, "END");
        break;
    case LS_SPE_PACKET_TIMESTAMP:
        put_decimal(text, "TS ", packet.payload);
        break;
    case LS_SPE_PACKET_ADDRESS:
        put_address(text, packet);
        break;
    case LS_SPE_PACKET_COUNTER:
        put_counter(text, packet);
        break;
    case LS_SPE_PACKET_CONTEXT:
        put_hex(text, "CONTEXT 0x", packet.payload);
        put_decimal(text, " el", packet.index + 1);
        break;
    case LS_SPE_PACKET_OPERATION:
        put_operation(text, packet);
        break;
    case LS_SPE_PACKET_EVENTS:
        put_events(text, packet.payload, midr);
        break;
    case LS_SPE_PACKET_SOURCE:
        put_decimal(text, "DATA-SOURCE ", packet.payload);
        break;
    }
}
