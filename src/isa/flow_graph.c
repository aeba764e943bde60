#include "isa/flow_graph.h"

#include "isa/condition.h"

enum {
    MAX_PARTS = 32,           /* that are looked at, the function itself included */
    MAX_TABLE_WORK = 1 << 20, /* entries read for one function */
    MAX_TABLE_MISSES = 16,    /* entries in a row that lead out of the graph */
    STUB_ALIGNMENT = 16,
    STUB_REACH = 128,
};

enum mark {
    MARK_LEADER = 1 << 0,
    MARK_TARGET = 1 << 1,
    MARK_OPEN = 1 << 2,
};

struct builder {
    const struct ls_machine_code *code;
    struct ls_flow_graph *graph;
    uint8_t *marks; /* enum mark, for each instruction */
    size_t table_work;
};

static bool holds(struct ls_code_range range, uint64_t address)
{
    return address >= range.start && address < range.end;
}

static bool only_falls_through(const struct ls_instruction *instruction)
{
    return instruction->flow == LS_FLOW_NEXT || ls_is_any_call(instruction);
}

/* Appends all of a range's instructions, or none. */
static struct ls_error *decode_range(const struct ls_machine_code *code, struct ls_code_range range,
                                     struct ls_flow_graph *graph)
{
    struct ls_cursor bytes = code->bytes_at(code->binary, range.start);
    if (range.end - range.start > LS_MIN(ls_cursor_left(&bytes), LS_MAX_FUNCTION_SIZE))
        return nullptr;
    size_t before = graph->instructions.count;
    for (uint64_t address = range.start; address < range.end;) {
        struct ls_instruction instruction;
        if (!ls_instruction_decode(code->isa, bytes.at + (address - range.start),
                                   range.end - address, address, &instruction)) {
            graph->instructions.count = before;
            break;
        }
        LS_NEED(LS_PUSH(&graph->instructions, instruction));
        address += instruction.length;
    }
    return nullptr;
}

static bool jumps_into(const struct ls_flow_graph *graph, size_t first,
                       struct ls_code_range function)
{
    for (size_t i = first; i < graph->instructions.count; i++) {
        const struct ls_instruction *instruction = &graph->instructions.items[i];
        if (ls_is_direct_jump(instruction) && instruction->target != function.start &&
            holds(function, instruction->target))
            return true;
    }
    return false;
}

static bool overlaps(const struct ls_code_range *parts, size_t count, struct ls_code_range part)
{
    for (size_t i = 0; i < count; i++)
        if (part.start < parts[i].end && parts[i].start < part.end)
            return true;
    return false;
}

static int compare_instructions(const void *a, const void *b)
{
    return LS_COMPARE(((const struct ls_instruction *)a)->address,
                      ((const struct ls_instruction *)b)->address);
}

/* The code that has been looked at. The first is the function itself. */
struct parts {
    struct ls_code_range ranges[MAX_PARTS];
    size_t count;
};

/* Adds other code to the graph, if it jumps into the middle of the function. */
static struct ls_error *try_part(const struct ls_machine_code *code, struct ls_code_range part,
                                 struct parts *parts, struct ls_flow_graph *graph)
{
    if (parts->count == MAX_PARTS || overlaps(parts->ranges, parts->count, part))
        return nullptr;
    parts->ranges[parts->count++] = part;
    size_t before = graph->instructions.count;
    LS_TRY(decode_range(code, part, graph));
    if (!jumps_into(graph, before, parts->ranges[0]))
        graph->instructions.count = before;
    return nullptr;
}

static struct ls_error *decode_parts(const struct ls_machine_code *code,
                                     struct ls_code_range function, struct ls_flow_graph *graph)
{
    LS_TRY(decode_range(code, function, graph));
    struct parts parts = {{function}, 1};
    struct ls_code_range part;
    size_t own = graph->instructions.count;
    for (size_t i = 0; i < own; i++) {
        const struct ls_instruction *jump = &graph->instructions.items[i];
        if (ls_is_direct_jump(jump) && !holds(function, jump->target) &&
            code->function_at(code->binary, jump->target, &part))
            LS_TRY(try_part(code, part, &parts, graph));
    }
    /* Assembly puts other ways in just ahead of a function, as glibc's mempcpy is of memmove. */
    for (uint64_t back = STUB_ALIGNMENT; back <= STUB_REACH; back += STUB_ALIGNMENT)
        if (code->function_at(code->binary, function.start - back, &part) &&
            part.start == function.start - back)
            LS_TRY(try_part(code, part, &parts, graph));
    if (graph->instructions.count > own)
        LS_SORT(&graph->instructions, compare_instructions);
    return nullptr;
}

static uint32_t index_of(const struct ls_flow_graph *graph,
                         const struct ls_instruction *instruction)
{
    return (uint32_t)(instruction - graph->instructions.items);
}

static struct ls_error *add_jump(struct builder *builder, const struct ls_instruction *from,
                                 const struct ls_instruction *to)
{
    struct ls_flow_graph *graph = builder->graph;
    builder->marks[index_of(graph, to)] |= MARK_LEADER | MARK_TARGET;
    LS_NEED(
        LS_PUSH(&graph->edges, (struct ls_flow_edge){index_of(graph, from), index_of(graph, to)}));
    return nullptr;
}

static struct ls_error *add_direct_jump(struct builder *builder, const struct ls_instruction *jump)
{
    const struct ls_instruction *to = ls_flow_graph_find(builder->graph, jump->target);
    if (to && to->address == jump->target)
        return add_jump(builder, jump, to);
    /* It skips a prefix, as some C libraries skip `lock`, and joins the next instruction. */
    if (to)
        builder->marks[index_of(builder->graph, to) + 1] |= MARK_LEADER | MARK_OPEN;
    return nullptr;
}

/* A table's length is not known. To read past its end only adds edges that are never taken. */
static struct ls_error *add_table(struct builder *builder, const struct ls_instruction *jump,
                                  uint64_t table, bool is_relative)
{
    struct ls_cursor entries = builder->code->bytes_at(builder->code->binary, table);
    for (unsigned misses = 0;
         misses < MAX_TABLE_MISSES && builder->table_work++ < MAX_TABLE_WORK;) {
        uint64_t target =
            is_relative ? table + (int32_t)ls_cursor_u32(&entries) : ls_cursor_u64(&entries);
        const struct ls_instruction *to = ls_flow_graph_find(builder->graph, target);
        if (entries.overrun || (to && to->address != target))
            break;
        misses = to ? 0 : misses + 1;
        if (to)
            LS_TRY(add_jump(builder, jump, to));
    }
    return nullptr;
}

static bool is_constant(const struct ls_sum_form *form)
{
    return form->base == LS_NO_REGISTER && form->index == LS_NO_REGISTER;
}

/* The address that the nearest earlier write gave a register, or 0. */
static uint64_t address_in(struct builder *builder, const struct ls_instruction *user, uint8_t base)
{
    const struct ls_instruction *first = builder->graph->instructions.items;
    for (const struct ls_instruction *at = user;
         at > first && builder->table_work++ < MAX_TABLE_WORK;) {
        if (!((--at)->written >> base & 1))
            continue;
        const struct ls_assignment *assignment = at->assignments;
        if (at->assignment_count && assignment->target == base && is_constant(&assignment->value))
            return (uint64_t)assignment->value.displacement;
        /* An epilogue may stand between a loop and the code that set its registers up. */
        if (!at->operand_count || !at->operands[0].implicit)
            return 0;
    }
    return 0;
}

/* x86's tables are read by the jump itself, or as offsets just before it. */
static struct ls_error *add_indirect_jump(struct builder *builder,
                                          const struct ls_instruction *jump)
{
    struct ls_flow_graph *graph = builder->graph;
    size_t before = graph->edges.count;
    for (uint32_t back = 0; back <= LS_MIN(index_of(graph, jump), 4); back++) {
        const struct ls_instruction *load = jump - back;
        const struct ls_sum_form *form = &load->operands[0].address;
        if (!load->operand_count || form->index == LS_NO_REGISTER ||
            builder->code->isa != LS_ISA_X86_64)
            continue;
        uint64_t base = form->base == LS_NO_REGISTER ? 0 : address_in(builder, load, form->base);
        LS_TRY(add_table(builder, jump, base + form->displacement, load->operands[0].width == 4));
        break;
    }
    uint8_t through = ls_jump_register(builder->code, jump);
    if (graph->edges.count == before && through < LS_REGISTERS)
        graph->jump_registers |= 1U << through;
    return nullptr;
}

static bool adjoins_next(const struct ls_flow_graph *graph, uint32_t index)
{
    const struct ls_instruction *instruction = &graph->instructions.items[index];
    return index + 1 < graph->instructions.count &&
           instruction[1].address == instruction->address + instruction->length;
}

static struct ls_error *add_jumps(struct builder *builder)
{
    const struct ls_flow_graph *graph = builder->graph;
    for (uint32_t i = 0; i < graph->instructions.count; i++) {
        const struct ls_instruction *instruction = &graph->instructions.items[i];
        if (ls_is_direct_jump(instruction))
            LS_TRY(add_direct_jump(builder, instruction));
        if (instruction->flow == LS_FLOW_INDIRECT_JUMP)
            LS_TRY(add_indirect_jump(builder, instruction));
        if (!only_falls_through(instruction) || !adjoins_next(graph, i))
            builder->marks[i + 1] |= MARK_LEADER;
    }
    return nullptr;
}

/* Cuts the blocks, and adds the edges by which one falls into the next. */
static struct ls_error *add_blocks(struct builder *builder)
{
    struct ls_flow_graph *graph = builder->graph;
    const struct ls_instruction *instructions = graph->instructions.items;
    bool falls_in = false;
    bool has_orphans = false;
    for (uint32_t first = 0, last; first < graph->instructions.count; first = last + 1) {
        bool is_padding = instructions[first].is_padding;
        for (last = first; !(builder->marks[last + 1] & MARK_LEADER); last++)
            is_padding &= instructions[last + 1].is_padding;
        bool is_reached = falls_in || builder->marks[first] & (MARK_TARGET | MARK_OPEN);
        bool is_orphan = !is_reached && !is_padding;
        has_orphans |= is_orphan;
        struct ls_basic_block block = {first, last,
                                       .is_open = is_orphan || builder->marks[first] & MARK_OPEN};
        LS_NEED(LS_PUSH(&graph->blocks, block));
        if (falls_in)
            LS_NEED(LS_PUSH(&graph->edges, (struct ls_flow_edge){first - 1, first}));
        falls_in =
            (is_reached || is_orphan) && adjoins_next(graph, last) &&
            (only_falls_through(&instructions[last]) || instructions[last].flow == LS_FLOW_BRANCH);
    }
    /* With no code left for them to reach, the jumps are tail calls. */
    if (!has_orphans)
        graph->jump_registers = 0;
    return nullptr;
}

static int compare_edges(const void *left, const void *right)
{
    const struct ls_flow_edge *a = left;
    const struct ls_flow_edge *b = right;
    return a->to != b->to ? LS_COMPARE(a->to, b->to) : LS_COMPARE(a->from, b->from);
}

static void index_edges(struct ls_flow_graph *graph)
{
    LS_SORT(&graph->edges, compare_edges);
    struct ls_basic_block *block = graph->blocks.items;
    uint32_t kept = 0;
    LS_FOR_EACH(edge, &graph->edges) {
        if (kept && !compare_edges(edge, &graph->edges.items[kept - 1]))
            continue;
        while (block->first != edge->to)
            block++;
        if (!block->edge_count++)
            block->first_edge = kept;
        graph->edges.items[kept++] = *edge;
    }
    graph->edges.count = kept;
}

struct ls_error *ls_flow_graph_build(const struct ls_machine_code *code,
                                     struct ls_code_range function, struct ls_flow_graph *graph)
{
    LS_TRY(decode_parts(code, function, graph));
    const struct ls_instruction *entry = ls_flow_graph_find(graph, function.start);
    if (!entry)
        return nullptr;
    ls_auto_free uint8_t *marks = calloc(graph->instructions.count + 1, 1);
    LS_NEED(marks);
    marks[index_of(graph, entry)] = MARK_LEADER | MARK_OPEN;
    struct builder builder = {code, graph, marks};
    LS_TRY(add_jumps(&builder));
    LS_TRY(add_blocks(&builder));
    index_edges(graph);
    if (builder.table_work > MAX_TABLE_WORK)
        ls_flow_graph_free(graph);
    return nullptr;
}

void ls_flow_graph_free(struct ls_flow_graph *graph)
{
    ls_vector_free(&graph->instructions);
    ls_vector_free(&graph->blocks);
    ls_vector_free(&graph->edges);
    graph->jump_registers = 0;
}

static int compare_to_instruction(const void *key, const void *item)
{
    uint64_t address = *(const uint64_t *)key;
    const struct ls_instruction *instruction = item;
    return address < instruction->address ? -1
                                          : address - instruction->address >= instruction->length;
}

const struct ls_instruction *ls_flow_graph_find(const struct ls_flow_graph *graph, uint64_t address)
{
    if (!graph->instructions.count)
        return nullptr;
    return bsearch(&address, graph->instructions.items, graph->instructions.count,
                   sizeof(*graph->instructions.items), compare_to_instruction);
}

static int compare_to_block(const void *key, const void *item)
{
    uint32_t instruction = *(const uint32_t *)key;
    const struct ls_basic_block *block = item;
    return instruction < block->first ? -1 : instruction > block->last;
}

const struct ls_basic_block *ls_flow_graph_block(const struct ls_flow_graph *graph,
                                                 uint32_t instruction)
{
    return bsearch(&instruction, graph->blocks.items, graph->blocks.count,
                   sizeof(*graph->blocks.items), compare_to_block);
}
