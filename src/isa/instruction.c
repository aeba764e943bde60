#include "isa/instruction.h"

bool ls_instruction_decode(enum ls_isa isa, const uint8_t *bytes, size_t size, uint64_t address,
                           struct ls_instruction *instruction)
{
    return isa == LS_ISA_X86_64 ? ls_x86_decode(bytes, size, address, instruction)
                                : ls_aarch64_decode(bytes, size, address, instruction);
}
