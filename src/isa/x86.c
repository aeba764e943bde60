/* x86-64 instructions, from Zydis's account of their visible and hidden operands. */
#include "isa/instruction.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum {
    RAX = 0,
    RBP = 6,
    RSP = 7,
};

struct decoded {
    ZydisDecodedInstruction head;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    uint64_t next; /* the address of the instruction that follows */
};

/* The DWARF number of the general register that holds `part`, if one does. */
static uint8_t register_number(ZydisRegister part)
{
    static const uint8_t by_encoding[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
        return LS_NO_REGISTER;
    return by_encoding[whole - ZYDIS_REGISTER_RAX];
}

static uint8_t register_of(const ZydisDecodedOperand *operand)
{
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? register_number(operand->reg.value)
                                                        : LS_NO_REGISTER;
}

static struct ls_sum_form offset_form(uint8_t base, int64_t displacement)
{
    return (struct ls_sum_form){
        .displacement = displacement, .base = base, .index = LS_NO_REGISTER};
}

static struct ls_sum_form index_form(uint8_t base, uint8_t index, int32_t scale)
{
    return (struct ls_sum_form){.scale = scale, .base = base, .index = index};
}

static struct ls_sum_form address_form(const struct decoded *x86, const ZydisDecodedOperandMem *mem)
{
    struct ls_sum_form form = offset_form(register_number(mem->base), mem->disp.value);
    form.index = register_number(mem->index);
    form.scale = form.index == LS_NO_REGISTER ? 0 : mem->scale;
    form.narrow = x86->head.address_width == 32;
    form.from_pc = mem->base == ZYDIS_REGISTER_RIP || mem->base == ZYDIS_REGISTER_EIP;
    if (form.from_pc)
        form.displacement = (int64_t)(x86->next + (uint64_t)form.displacement);
    return form;
}

static bool is_string(const struct decoded *x86)
{
    return x86->head.meta.category == ZYDIS_CATEGORY_STRINGOP ||
           x86->head.meta.category == ZYDIS_CATEGORY_IOSTRINGOP;
}

static bool is_no_op(const struct decoded *x86)
{
    return x86->head.mnemonic == ZYDIS_MNEMONIC_NOP;
}

static bool is_slow(const struct decoded *x86)
{
    switch (x86->head.mnemonic) {
    case ZYDIS_MNEMONIC_PAUSE:
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_RDTSC:
    case ZYDIS_MNEMONIC_RDTSCP:
    case ZYDIS_MNEMONIC_RDRAND:
    case ZYDIS_MNEMONIC_RDSEED:
        return true;
    default:
        break;
    }
    /* Dozens of mnemonics divide, or take roots. */
    const char *name = ZydisMnemonicGetString(x86->head.mnemonic);
    return strstr(name, "div") || strstr(name, "sqrt");
}

/* Whether its memory operand is only a hint, or names a line without reading or writing data. */
static bool moves_no_data(const struct decoded *x86)
{
    switch (x86->head.meta.category) {
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_PREFETCHWT1:
    case ZYDIS_CATEGORY_CLDEMOTE:
    case ZYDIS_CATEGORY_CLFLUSHOPT:
    case ZYDIS_CATEGORY_CLWB:
    case ZYDIS_CATEGORY_MPX:
    case ZYDIS_CATEGORY_INTERRUPT:
        return true;
    default:
        return is_no_op(x86) || x86->head.mnemonic == ZYDIS_MNEMONIC_CLFLUSH ||
               x86->head.mnemonic == ZYDIS_MNEMONIC_UD0 || x86->head.mnemonic == ZYDIS_MNEMONIC_UD1;
    }
}

/* Whether the bytes that it touches depend on more than the operand's base and index. */
static bool hides_address(const struct decoded *x86, const ZydisDecodedOperandMem *mem)
{
    switch (x86->head.mnemonic) {
    case ZYDIS_MNEMONIC_BT:
    case ZYDIS_MNEMONIC_BTC:
    case ZYDIS_MNEMONIC_BTR:
    case ZYDIS_MNEMONIC_BTS:
        /* A bit number in a register may lie any number of words away. */
        if (x86->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER)
            return true;
        break;
    case ZYDIS_MNEMONIC_ENTER:
    case ZYDIS_MNEMONIC_XLAT:
    case ZYDIS_MNEMONIC_MASKMOVQ:
    case ZYDIS_MNEMONIC_MASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVDQU:
    case ZYDIS_MNEMONIC_VMASKMOVPD:
    case ZYDIS_MNEMONIC_VMASKMOVPS:
    case ZYDIS_MNEMONIC_VPMASKMOVD:
    case ZYDIS_MNEMONIC_VPMASKMOVQ:
        return true;
    default:
        break;
    }
    ZydisRegister mask = x86->head.avx.mask.reg;
    return (mask >= ZYDIS_REGISTER_K1 && mask <= ZYDIS_REGISTER_K7) ||
           mem->type == ZYDIS_MEMOP_TYPE_VSIB || mem->segment == ZYDIS_REGISTER_FS ||
           mem->segment == ZYDIS_REGISTER_GS || x86->head.meta.category == ZYDIS_CATEGORY_AMX_TILE;
}

/* The 64-bit general register that a plain move takes to or from memory, or an add from it. */
static uint8_t data_register(const struct decoded *x86, const ZydisDecodedOperand *memory)
{
    if (memory->size != 64)
        return LS_NO_REGISTER;
    switch (x86->head.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVNTI:
        return register_of(&x86->operands[memory->id == 0]);
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_PUSH:
    case ZYDIS_MNEMONIC_POP:
        return register_of(&x86->operands[0]);
    case ZYDIS_MNEMONIC_LEAVE:
        return RBP;
    default:
        return LS_NO_REGISTER;
    }
}

static struct ls_memory_operand memory_operand(const struct decoded *x86,
                                               const ZydisDecodedOperand *from)
{
    ZydisInstructionCategory category = x86->head.meta.category;
    struct ls_memory_operand operand = {
        .address = address_form(x86, &from->mem),
        .width = from->size / 8,
        .reads = from->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
        .writes = from->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        .atomic = (x86->head.attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
                  x86->head.mnemonic == ZYDIS_MNEMONIC_XCHG,
        .opaque = hides_address(x86, &from->mem),
        .implicit = from->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
                    from->mem.segment == ZYDIS_REGISTER_SS,
        .data = {data_register(x86, from), LS_NO_REGISTER},
        .is_added = x86->head.mnemonic == ZYDIS_MNEMONIC_ADD,
    };
    if (category == ZYDIS_CATEGORY_XSAVE || category == ZYDIS_CATEGORY_XSAVEOPT)
        operand.width = 0;
    if (operand.implicit) {
        operand.address.narrow = false;
        operand.address.displacement = operand.writes ? -operand.width : 0;
    } else if (x86->head.mnemonic == ZYDIS_MNEMONIC_POP && operand.address.base == RSP) {
        operand.address.displacement += operand.width; /* it is worked out after the pop */
    }
    return operand;
}

static void assign(struct ls_instruction *instruction, uint8_t target, struct ls_sum_form value)
{
    instruction->assignments[instruction->assignment_count++] =
        (struct ls_assignment){.target = target, .value = value};
}

/* The new value of the first operand, `target`, if it is a sum of general registers. */
static bool sum_of(const struct decoded *x86, uint8_t target, struct ls_sum_form *sum)
{
    const ZydisDecodedOperand *second = &x86->operands[1];
    uint8_t source = register_of(second);
    bool from_register = source != LS_NO_REGISTER;
    bool from_constant = second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    int64_t constant = from_constant ? second->imm.value.s : 0;

    switch (x86->head.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
        *sum = offset_form(source, constant);
        return from_register || from_constant;
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE:
        *sum = index_form(LS_NO_REGISTER, source, 1);
        sum->extension = LS_INDEX_SIGNED_32;
        return from_register;
    case ZYDIS_MNEMONIC_LEA:
        *sum = address_form(x86, &second->mem);
        return true;
    case ZYDIS_MNEMONIC_ADD:
        *sum = from_register ? index_form(target, source, 1) : offset_form(target, constant);
        return from_register || from_constant;
    case ZYDIS_MNEMONIC_SUB:
        if (source == target)
            *sum = offset_form(LS_NO_REGISTER, 0);
        else
            *sum = from_register ? index_form(target, source, -1) : offset_form(target, -constant);
        return from_register || from_constant;
    case ZYDIS_MNEMONIC_INC:
        *sum = offset_form(target, 1);
        return true;
    case ZYDIS_MNEMONIC_DEC:
        *sum = offset_form(target, -1);
        return true;
    case ZYDIS_MNEMONIC_XOR:
        *sum = offset_form(LS_NO_REGISTER, 0);
        return source == target;
    case ZYDIS_MNEMONIC_SHL:
        if (!from_constant || constant < 0 || constant > 30)
            return false;
        *sum = index_form(LS_NO_REGISTER, target, 1 << constant);
        return true;
    default:
        return false;
    }
}

static struct ls_multiple multiple_of(const struct decoded *x86, uint8_t target)
{
    const ZydisDecodedOperand *last = &x86->operands[x86->head.operand_count_visible - 1];
    if (last->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return (struct ls_multiple){};
    uint64_t constant = last->imm.value.u;
    if (x86->head.mnemonic == ZYDIS_MNEMONIC_AND)
        return ls_multiple_of(target, constant & -constant);
    return ls_multiple_of(target, x86->head.mnemonic == ZYDIS_MNEMONIC_IMUL ? constant : 0);
}

static void add_arithmetic(const struct decoded *x86, struct ls_instruction *instruction)
{
    const ZydisDecodedOperand *first = &x86->operands[0];
    uint8_t target = register_of(first);
    struct ls_sum_form sum;
    /* A write of 8 or 16 bits keeps the rest of the register, which no sum describes. */
    if (target == LS_NO_REGISTER || first->size < 32)
        return;
    if (x86->head.operand_count_visible)
        instruction->multiple = multiple_of(x86, target);
    if (!sum_of(x86, target, &sum))
        return;
    sum.narrow |= first->size == 32;
    assign(instruction, target, sum);
}

/* Moves rsp past the stack slot that the instruction pushes or pops. */
static void add_stack_step(const struct decoded *x86, const struct ls_memory_operand *slot,
                           struct ls_instruction *instruction)
{
    const ZydisDecodedOperand *first = &x86->operands[0];
    if (slot->opaque || (slot->reads && first->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT &&
                         register_of(first) == RSP))
        return;
    int64_t step = slot->writes ? -slot->width : slot->width;
    if (x86->head.mnemonic == ZYDIS_MNEMONIC_RET && first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        step += first->imm.value.s;
    assign(instruction, RSP, offset_form(slot->address.base, step));
}

static void add_operands(const struct decoded *x86, struct ls_instruction *instruction)
{
    for (unsigned i = 0; i < x86->head.operand_count; i++) {
        const ZydisDecodedOperand *from = &x86->operands[i];
        uint8_t number = register_of(from);
        if (number != LS_NO_REGISTER && (from->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            instruction->written |= 1U << number;
        if (from->type != ZYDIS_OPERAND_TYPE_MEMORY || from->mem.type == ZYDIS_MEMOP_TYPE_AGEN ||
            moves_no_data(x86) || instruction->operand_count == LS_COUNT(instruction->operands))
            continue;

        struct ls_memory_operand operand = memory_operand(x86, from);
        instruction->operands[instruction->operand_count++] = operand;
        if (operand.implicit)
            add_stack_step(x86, &operand, instruction);
        /* Zydis 4.0 does not list the registers that cmps and scas step. */
        if (instruction->is_string)
            instruction->written |= 1U << operand.address.base;
    }
}

static enum ls_flow flow_of(const struct decoded *x86, bool has_target)
{
    switch (x86->head.mnemonic) {
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
        return LS_FLOW_STOP;
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_SYSENTER:
        return LS_FLOW_SYSTEM_CALL;
    case ZYDIS_MNEMONIC_CALL:
        return LS_FLOW_CALL;
    case ZYDIS_MNEMONIC_JMP:
        return has_target ? LS_FLOW_JUMP : LS_FLOW_INDIRECT_JUMP;
    default:
        if (x86->head.meta.category == ZYDIS_CATEGORY_RET)
            return LS_FLOW_RETURN;
        return has_target ? LS_FLOW_BRANCH : LS_FLOW_NEXT;
    }
}

bool ls_x86_decode(const uint8_t *bytes, size_t size, uint64_t address,
                   struct ls_instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    struct decoded x86 = {};
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &x86.head, x86.operands)))
        return false;
    x86.next = address + x86.head.length;

    const ZydisDecodedOperand *first = &x86.operands[0];
    bool has_target = first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && first->imm.is_relative;
    ZydisInstructionAttributes repeats =
        ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE;
    *instruction = (struct ls_instruction){
        .address = address,
        .target = has_target ? x86.next + first->imm.value.u : 0,
        .length = x86.head.length,
        .flow = (uint8_t)flow_of(&x86, has_target),
        .is_padding = is_no_op(&x86),
        .is_slow = is_slow(&x86),
        .is_string = is_string(&x86),
        .is_repeated = is_string(&x86) && (x86.head.attributes & repeats),
    };
    add_operands(&x86, instruction);
    add_arithmetic(&x86, instruction);
    /* The kernel's result, and the status of a transaction that aborts. */
    if (instruction->flow == LS_FLOW_SYSTEM_CALL || x86.head.mnemonic == ZYDIS_MNEMONIC_XBEGIN)
        instruction->written |= 1U << RAX;
    return true;
}
