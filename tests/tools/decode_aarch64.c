/* Decodes the aarch64 code on standard input, from address 0. Prints a line of JSON a word. */
#include "isa/instruction.h"

#include <inttypes.h>
#include <stdio.h>

static void print_sum(const struct ls_sum_form *sum)
{
    printf("[%d,%d,%d,%d,%" PRId64 ",%d,%d]", sum->base, sum->index, sum->extension, sum->scale,
           sum->displacement, sum->from_pc, sum->narrow);
}

static void print_operand(const struct ls_memory_operand *operand)
{
    printf("[");
    print_sum(&operand->address);
    printf(",%d,%d,%d,%d,%d,[%d,%d]]", operand->width, operand->reads, operand->writes,
           operand->atomic, operand->opaque, operand->data[0], operand->data[1]);
}

static void print_instruction(const struct ls_instruction *instruction)
{
    printf("[%d,%" PRIu64 ",%d,%" PRIu32 ",[", instruction->flow, instruction->target,
           instruction->is_padding, instruction->written);
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        printf("%s", i ? "," : "");
        print_operand(&instruction->operands[i]);
    }
    printf("],[");
    for (unsigned i = 0; i < instruction->assignment_count; i++) {
        printf("%s[%d,", i ? "," : "", instruction->assignments[i].target);
        print_sum(&instruction->assignments[i].value);
        printf("]");
    }
    printf("]]\n");
}

int main(void)
{
    uint8_t bytes[4];
    for (uint64_t address = 0; fread(bytes, sizeof(bytes), 1, stdin); address += sizeof(bytes)) {
        struct ls_instruction instruction;
        if (ls_aarch64_decode(bytes, sizeof(bytes), address, &instruction))
            print_instruction(&instruction);
        else
            printf("null\n");
    }
    return 0;
}
