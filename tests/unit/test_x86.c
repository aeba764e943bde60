/* The x86-64 decoder, on encodings whose effects are worked out by hand from the manuals. */
#include "unit.h"

#include "isa/instruction.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ADDRESS = 0x1000,
    LONGEST = 15,
};

static const char *const names[] = {"rax", "rdx", "rcx", "rbx", "rsi", "rdi", "rbp", "rsp",
                                    "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};

static const struct {
    const char *assembly;
    const char *bytes;
    const char *effects;
} examples[] = {
    {"mov rax, [rbx+rcx*8+16]", "48 8b 44 cb 10", "r8[rbx+rcx*8+16]rax rax=?"},
    {"mov [r13-8], r9", "4d 89 4d f8", "w8[r13-8]r9"},
    {"mov ah, [rsi]", "8a 26", "r1[rsi] rax=?"},
    {"mov eax, [rip+16]", "8b 05 10 00 00 00", "r4[+4118 pc] rax=?"},
    {"mov eax, [edi+esi*2]", "67 8b 04 77", "r4[rdi+rsi*2]u32 rax=?"},
    {"movabs al, [0x100000000]", "a0 00 00 00 00 01 00 00 00", "r1[+4294967296] rax=?"},
    {"mov rax, fs:[40]", "64 48 8b 04 25 28 00 00 00", "r8[?]rax rax=?"},
    {"inc dword ptr gs:[rax]", "65 ff 00", "rw4[?]"},
    {"cmp byte ptr [rdi], 0", "80 3f 00", "r1[rdi]"},
    {"cmove rax, [rdx]", "48 0f 44 02", "r8[rdx] rax=?"},
    {"sete [rdx]", "0f 94 02", "w1[rdx]"},
    {"div qword ptr [rcx]", "48 f7 31", "r8[rcx] rax=? rdx=?"},
    {"mulx r8, r9, [rax]", "c4 62 b3 f6 00", "r8[rax] r8=? r9=?"},
    {"fstp tbyte ptr [rax]", "db 38", "w10[rax]"},
    {"lock add qword ptr [rdi], 1", "f0 48 83 07 01", "atomic rw8[rdi]"},
    {"lock xadd [rdi], esi", "f0 0f c1 37", "atomic rw4[rdi] rsi=?"},
    {"lock cmpxchg [rdi], rsi", "f0 48 0f b1 37", "atomic rw8[rdi] rax=?"},
    {"lock cmpxchg16b [rdi]", "f0 48 0f c7 0f", "atomic rw16[rdi] rax=? rdx=?"},
    {"xchg [rdi], eax", "87 07", "atomic rw4[rdi] rax=?"},
    {"xchg rbx, rcx", "48 87 cb", "rcx=? rbx=?"},
    {"bt dword ptr [rax], 3", "0f ba 20 03", "r4[rax]"},
    {"lock bts [rax], rcx", "f0 48 0f ab 08", "atomic rw8[?]"},
    {"xlatb", "d7", "r1[?] rax=?"},
    {"vmovdqu [rdi+32], ymm0", "c5 fe 7f 47 20", "w32[rdi+32]"},
    {"vmovdqu64 zmm0, [rdi+128]", "62 f1 fe 48 6f 47 02", "r64[rdi+128]"},
    {"vaddps zmm0, zmm1, [rax+8]{1to16}", "62 f1 74 58 58 40 02", "r4[rax+8]"},
    {"vmovdqu8 [rdi]{k1}, zmm0", "62 f1 7f 49 7f 07", "w64[?]"},
    {"vpmaskmovd ymm0, ymm1, [rax]", "c4 e2 75 8c 00", "r32[?]"},
    {"vpgatherdd ymm0, [rax+ymm1*4], ymm2", "c4 e2 6d 90 04 88", "r4[?]"},
    {"pcmpistri xmm0, [rax], 0", "66 0f 3a 63 00 00", "r16[rax] rcx=?"},
    {"xsavec [rsp+64]", "0f c7 64 24 40", "w0[rsp+64]"},
    {"movsq", "48 a5", "string w8[rdi] r8[rsi] rsi=? rdi=?"},
    {"rep stosb", "f3 aa", "repeated string w1[rdi] rcx=? rdi=?"},
    {"repe cmpsb", "f3 a6", "repeated string r1[rsi] r1[rdi] rcx=? rsi=? rdi=?"},
    {"scasd", "af", "string r4[rdi] rdi=?"},
    {"lodsw", "66 ad", "string r2[rsi] rax=? rsi=?"},
    {"movsd xmm0, [rax]", "f2 0f 10 00", "r8[rax]"},
    {"push rbx", "53", "stack w8[rsp-8]rbx rsp=[rsp-8]"},
    {"push 1", "6a 01", "stack w8[rsp-8] rsp=[rsp-8]"},
    {"push qword ptr [rsp+8]", "ff 74 24 08", "r8[rsp+8] stack w8[rsp-8] rsp=[rsp-8]"},
    {"pop r12", "41 5c", "stack r8[rsp]r12 rsp=[rsp+8] r12=?"},
    {"pop rsp", "5c", "stack r8[rsp]rsp rsp=?"},
    {"pop qword ptr [rsp+8]", "8f 44 24 08", "w8[rsp+16] stack r8[rsp] rsp=[rsp+8]"},
    {"leave", "c9", "stack r8[rbp]rbp rsp=[rbp+8] rbp=?"},
    {"call .+32", "e8 1b 00 00 00", "call to 4128 stack w8[rsp-8] rsp=[rsp-8]"},
    {"call [rax+8]", "ff 50 08", "call r8[rax+8] stack w8[rsp-8] rsp=[rsp-8]"},
    {"ret", "c3", "return stack r8[rsp] rsp=[rsp+8]"},
    {"ret 16", "c2 10 00", "return stack r8[rsp] rsp=[rsp+24]"},
    {"jne .-16", "75 ee", "branch to 4080"},
    {"loop .", "e2 fe", "branch to 4096 rcx=?"},
    {"jmp .+1000", "e9 e3 03 00 00", "jump to 5096"},
    {"jmp [rax*8+64]", "ff 24 c5 40 00 00 00", "indirect r8[+rax*8+64]"},
    {"syscall", "0f 05", "syscall rax=? rcx=? r11=?"},
    {"cpuid", "0f a2", "rax=? rdx=? rcx=? rbx=?"},
    {"ud2", "0f 0b", "stop"},
    {"nop dword ptr [rax+rax]", "0f 1f 04 00", "padding"},
    {"prefetcht0 [rax]", "0f 18 08", ""},
    {"clflush [rax]", "0f ae 38", ""},
    {"mov rbp, rsp", "48 89 e5", "rbp=[rsp]"},
    {"mov eax, edi", "89 f8", "rax=[rdi]u32"},
    {"mov al, dil", "40 88 f8", "rax=?"},
    {"mov rax, -2", "48 c7 c0 fe ff ff ff", "rax=[-2]"},
    {"movsxd rax, edi", "48 63 c7", "rax=[+signed rdi*1]"},
    {"cdqe", "48 98", "rax=[+signed rax*1]"},
    {"lea rdi, [rip+9]", "48 8d 3d 09 00 00 00", "rdi=[+4112 pc]"},
    {"lea eax, [rdi+rsi*4+1]", "8d 44 b7 01", "rax=[rdi+rsi*4+1]u32"},
    {"add rax, -128", "48 83 c0 80", "rax=[rax-128]"},
    {"add rax, rdx", "48 01 d0", "rax=[rax+rdx*1]"},
    {"add rax, [rdx]", "48 03 02", "r8[rdx]+rax rax=?"},
    {"sub rsp, 24", "48 83 ec 18", "rsp=[rsp-24]"},
    {"sub rax, rdx", "48 29 d0", "rax=[rax+rdx*-1]"},
    {"inc r15", "49 ff c7", "r15=[r15+1]"},
    {"dec ecx", "ff c9", "rcx=[rcx-1]u32"},
    {"shl rax, 3", "48 c1 e0 03", "rax=[+rax*8]"},
    {"xor eax, eax", "31 c0", "rax=[]u32"},
    {"xor eax, ebx", "31 d8", "rax=?"},
};

static void print_sum(FILE *out, const struct ls_sum_form *sum)
{
    fputs("[", out);
    if (sum->base != LS_NO_REGISTER)
        fputs(names[sum->base], out);
    if (sum->index != LS_NO_REGISTER)
        fprintf(out, "+%s%s*%d", sum->extension == LS_INDEX_SIGNED_32 ? "signed " : "",
                names[sum->index], sum->scale);
    if (sum->displacement)
        fprintf(out, "%+" PRId64, sum->displacement);
    fputs(sum->from_pc ? " pc]" : "]", out);
    fputs(sum->narrow ? "u32" : "", out);
}

static void print_operand(FILE *out, const struct ls_memory_operand *operand)
{
    fprintf(out, " %s%s%s%s%u", operand->atomic ? "atomic " : "", operand->implicit ? "stack " : "",
            operand->reads ? "r" : "", operand->writes ? "w" : "", operand->width);
    if (operand->opaque)
        fputs("[?]", out);
    else
        print_sum(out, &operand->address);
    if (operand->data[0] != LS_NO_REGISTER)
        fprintf(out, "%s%s", operand->is_added ? "+" : "", names[operand->data[0]]);
}

static void print_effects(FILE *out, const struct ls_instruction *instruction)
{
    static const char *const flows[] = {"",      " branch", " jump",    " indirect",
                                        " call", " return", " syscall", " stop"};
    fputs(flows[instruction->flow], out);
    if (instruction->target)
        fprintf(out, " to %" PRIu64, instruction->target);
    fputs(instruction->is_padding ? " padding" : "", out);
    fputs(instruction->is_repeated ? " repeated" : "", out);
    fputs(instruction->is_string ? " string" : "", out);
    for (unsigned i = 0; i < instruction->operand_count; i++)
        print_operand(out, &instruction->operands[i]);

    uint32_t unknown = instruction->written;
    for (unsigned i = 0; i < instruction->assignment_count; i++) {
        const struct ls_assignment *assignment = &instruction->assignments[i];
        fprintf(out, " %s=", names[assignment->target]);
        print_sum(out, &assignment->value);
        unknown ^= 1U << assignment->target;
    }
    for (unsigned i = 0; i < LS_COUNT(names); i++)
        if (unknown >> i & 1)
            fprintf(out, " %s=?", names[i]);
}

static size_t parse_bytes(const char *text, uint8_t *bytes)
{
    size_t size = 0;
    for (char *end; *text; text = end)
        bytes[size++] = (uint8_t)strtoul(text, &end, 16);
    return size;
}

static void examples_have_their_effects(void **)
{
    unsigned wrong = 0;
    for (size_t i = 0; i < LS_COUNT(examples); i++) {
        uint8_t bytes[LONGEST];
        size_t size = parse_bytes(examples[i].bytes, bytes);
        struct ls_instruction instruction;
        assert_false(ls_x86_decode(bytes, size - 1, ADDRESS, &instruction));
        assert_true(ls_x86_decode(bytes, size, ADDRESS, &instruction));
        assert_int_equal(instruction.length, size);

        char text[256] = "";
        FILE *out = fmemopen(text, sizeof(text), "w");
        print_effects(out, &instruction);
        fclose(out);
        if (strcmp(text + 1, examples[i].effects) != 0) {
            print_error("%s:%s, not %s\n", examples[i].assembly, text, examples[i].effects);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void any_bytes_give_a_consistent_instruction(void **)
{
    uint64_t seed = 1;
    for (unsigned round = 0; round < 500000; round++) {
        const uint64_t words[] = {next_random(&seed), next_random(&seed)};
        struct ls_instruction instruction;
        if (!ls_x86_decode((const uint8_t *)words, sizeof(words), ADDRESS, &instruction))
            continue;
        assert_in_range(instruction.length, 1, LONGEST);
        assert_in_range(instruction.written, 0, UINT16_MAX);
        assert_in_range(instruction.assignment_count, 0, LS_COUNT(instruction.assignments));
        for (unsigned i = 0; i < instruction.assignment_count; i++)
            assert_true(instruction.written >> instruction.assignments[i].target & 1);
        for (unsigned i = 0; i < instruction.operand_count; i++)
            assert_true(instruction.operands[i].reads || instruction.operands[i].writes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_have_their_effects),
        cmocka_unit_test(any_bytes_give_a_consistent_instruction),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
