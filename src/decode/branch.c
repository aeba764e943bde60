#include "decode/branch.h"

enum {
    JUMP_KIND = LS_JUMP | LS_JUMP_CALL | LS_JUMP_RETURN | LS_JUMP_CONDITIONAL,
    JUMP_WIDTH = 21,
};

uint64_t ls_branch_flags_reorder(uint64_t flags)
{
    static const uint8_t widths[] = {1, 1, 1, 1, 16, 4, 2, 4, 3, 1};
    uint64_t ordered = 0;
    unsigned at = 0;
    for (size_t i = 0; i < LS_COUNT(widths); at += widths[i++])
        ordered |= ls_bits(flags, 64 - at - widths[i], widths[i]) << at;
    return ordered;
}

/* perf has no name for a conditional call or return, and spells it only if nothing else is set. */
static const char *jump_name(unsigned jump)
{
    switch (jump & JUMP_KIND) {
    case LS_JUMP:
        return "jmp";
    case LS_JUMP | LS_JUMP_CALL:
        return "call";
    case LS_JUMP | LS_JUMP_RETURN:
        return "return";
    case LS_JUMP | LS_JUMP_CONDITIONAL:
        return "jcc";
    default:
        if (!jump || jump & ~JUMP_KIND)
            return "";
        return jump & LS_JUMP_CALL ? "bco" : "bro";
    }
}

void ls_put_jump(struct ls_text *text, unsigned jump)
{
    static const char *const outcomes[] = {"", "/miss/", "/not_taken/", "/miss,not_taken/"};
    const char *outcome = outcomes[jump / LS_JUMP_MISPREDICTED % LS_COUNT(outcomes)];
    size_t start = text->length;
    ls_text_put(text, jump_name(jump));
    ls_text_put(text, outcome);
    if (jump & LS_JUMP_IN_TRANSACTION) {
        /* perf's mark and its place, odd as both are. */
        ptrdiff_t length = (ptrdiff_t)(text->length - start);
        ptrdiff_t gap = JUMP_WIDTH - 2 - (*outcome ? 1 : length);
        ls_text_repeat(text, ' ', length + 2 < JUMP_WIDTH ? gap : 1);
        ls_text_put(text, "()");
    }
    ls_text_align(text, start, -JUMP_WIDTH);
}

static const char *type_name(uint64_t flags)
{
    static const char *const names[LS_BRANCH_TYPE_NEW + 16] = {
        "",       "COND",    "UNCOND", "IND",        "CALL",       "IND_CALL",
        "RET",    "SYSCALL", "SYSRET", "COND_CALL",  "COND_RET",   "ERET",
        "IRQ",    "SERROR",  "NO_TX",  "FAULT_ALGN", "FAULT_DATA", "FAULT_INST",
        "ARCH_1", "ARCH_2",  "ARCH_3", "ARCH_4",     "ARCH_5",
    };
    uint64_t type = ls_bits(flags, LS_BRANCH_TYPE_SHIFT, 4);
    if (type == LS_BRANCH_TYPE_NEW)
        type += ls_bits(flags, LS_BRANCH_NEW_TYPE_SHIFT, 4);
    return names[type] ? names[type] : "";
}

void ls_put_branch_flags(struct ls_text *text, uint64_t flags)
{
    static const char *const speculations[] = {
        "/- ",
        "/SPEC_WRONG_PATH ",
        "/NON_SPEC_CORRECT_PATH ",
        "/SPEC_CORRECT_PATH ",
    };
    bool not_taken = ls_bits(flags, LS_BRANCH_NOT_TAKEN_SHIFT, 1);
    if (flags & LS_BRANCH_PREDICTED)
        ls_text_put(text, "/P");
    else
        ls_text_put(text, flags & LS_BRANCH_MISPREDICTED || not_taken ? "/M" : "/-");
    ls_text_repeat(text, 'N', not_taken);
    ls_text_put(text, flags & LS_BRANCH_IN_TRANSACTION ? "/X" : "/-");
    ls_text_put(text, flags & LS_BRANCH_ABORTED ? "/A/" : "/-/");
    ls_text_unsigned(text, ls_bits(flags, LS_BRANCH_CYCLES_SHIFT, 16), 0, ' ');
    ls_text_char(text, '/');
    ls_text_put(text, type_name(flags));
    ls_text_put(text, speculations[ls_bits(flags, LS_BRANCH_SPECULATION_SHIFT, 2)]);
}
