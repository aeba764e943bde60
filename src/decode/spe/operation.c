#include "decode/spe/operation.h"

/* No payload matches two rows. */
static const struct {
    uint8_t class;
    uint8_t mask;
    uint8_t value;
    uint8_t form;
} forms[] = {
    {LS_SPE_CLASS_LOAD_STORE, 0xfe, 0x00, LS_SPE_FORM_GENERAL},
    {LS_SPE_CLASS_BRANCH, 0x00, 0x00, LS_SPE_FORM_BRANCH},
    {LS_SPE_CLASS_OTHER, 0xf8, 0x00, LS_SPE_FORM_OTHER},
    {LS_SPE_CLASS_OTHER, 0x89, 0x08, LS_SPE_FORM_SVE_OTHER},
    {LS_SPE_CLASS_OTHER, 0x89, 0x88, LS_SPE_FORM_SME_OTHER},
    {LS_SPE_CLASS_LOAD_STORE, 0xfe, 0x04, LS_SPE_FORM_SIMD_FP},
    {LS_SPE_CLASS_LOAD_STORE, 0xe2, 0x02, LS_SPE_FORM_EXTENDED},
    {LS_SPE_CLASS_LOAD_STORE, 0x0a, 0x08, LS_SPE_FORM_SVE},
    {LS_SPE_CLASS_LOAD_STORE, 0xfe, 0x10, LS_SPE_FORM_UNSPECIFIED},
    {LS_SPE_CLASS_LOAD_STORE, 0xfe, 0x14, LS_SPE_FORM_MEMORY_TAG},
    {LS_SPE_CLASS_LOAD_STORE, 0xfe, 0x20, LS_SPE_FORM_MEMCPY},
    {LS_SPE_CLASS_LOAD_STORE, 0xff, 0x25, LS_SPE_FORM_MEMSET},
    {LS_SPE_CLASS_LOAD_STORE, 0xfe, 0x30, LS_SPE_FORM_SYSTEM_REGISTER},
    {LS_SPE_CLASS_LOAD_STORE, 0xfa, 0x40, LS_SPE_FORM_GUARDED_STACK},
};

enum ls_spe_form ls_spe_form_of(uint64_t operation)
{
    for (size_t i = 0; i < LS_COUNT(forms); i++)
        if (operation >> 8 == forms[i].class && (operation & forms[i].mask) == forms[i].value)
            return forms[i].form;
    return LS_SPE_FORM_UNKNOWN;
}

uint32_t ls_spe_vector_bits(uint64_t operation)
{
    switch (ls_spe_form_of(operation)) {
    case LS_SPE_FORM_SVE:
    case LS_SPE_FORM_SVE_OTHER:
        return 32U << ls_bits(operation, 4, 3);
    case LS_SPE_FORM_SME_OTHER:
        return 128U << (ls_bits(operation, 4, 3) << 1 | ls_bits(operation, 2, 1));
    default:
        return 0;
    }
}
