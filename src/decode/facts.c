#include "decode/facts.h"

/* Says so, and returns true, if there is no value. */
static bool put_absence(struct ls_text *text, uint64_t value)
{
    if (!value)
        ls_text_put(text, "N/A");
    return !value;
}

void ls_put_measured(struct ls_text *text, uint64_t value)
{
    if (!put_absence(text, value))
        ls_text_unsigned(text, value % LS_MEASURED, 0, ' ');
}

void ls_put_privilege(struct ls_text *text, uint64_t value)
{
    ls_text_put(text, value ? "EL" : "");
    ls_put_measured(text, value);
}

void ls_put_atomicity(struct ls_text *text, uint64_t value)
{
    static const char *const names[] = {
        "plain",   "atomic",         "excl",         "atomic+excl",
        "acq-rel", "atomic+acq-rel", "excl+acq-rel", "atomic+excl+acq-rel",
    };
    if (!put_absence(text, value & LS_ACCESS_ATOMICITY_KNOWN))
        ls_text_put(text, names[(value & LS_ACCESS_ATOMICITY) / LS_ACCESS_ATOMIC]);
}

void ls_put_misalignment(struct ls_text *text, uint64_t value)
{
    if (!put_absence(text, value & LS_ACCESS_ALIGNMENT_KNOWN))
        ls_text_put(text, value & LS_ACCESS_MISALIGNED ? "Yes" : "No");
}

void ls_put_size(struct ls_text *text, uint64_t value)
{
    if (!put_absence(text, value))
        ls_text_unsigned(text, value, 0, ' ');
}

void ls_put_simd(struct ls_text *text, uint64_t value)
{
    static const char *const units[] = {nullptr, "SVE", "SME", "ASE"};
    const char *unit = units[ls_bits(value, LS_SIMD_UNIT_SHIFT, 2)];
    if (!unit)
        return;
    ls_text_bytes(text, (char[]){'[', ".pefd"[ls_bits(value, 0, LS_SIMD_UNIT_SHIFT)], ']', ' '}, 4);
    ls_text_put(text, unit);
}
