#include "machine.h"

#include "sections.h"

enum {
    MAX_BLOCKS = 1 << 20,
};

const struct name cores[] = {
    {"neoverse-n1", 0x413fd0c1}, {"ampereone", 0xc00fac40},
    {"hip12", 0x480fd060},       {"unknown", 0x410fd030},
    {"neoverse-n2", 0x410fd490}, {"neoverse-v1", 0x411fd401},
    {"neoverse-v2", 0x410fd4f0}, {"neoverse-v3", 0x410fd840},
    {"cortex-a78c", 0x410fd4b0}, {"cortex-a715", 0x410fd4d0},
    {"cortex-a720", 0x410fd810}, {"cortex-a720ae", 0x410fd890},
    {"cortex-a725", 0x410fd870}, {"cortex-x1", 0x410fd440},
    {"cortex-x1c", 0x410fd4c0},  {"cortex-x3", 0x410fd4e0},
    {"cortex-x4", 0x410fd820},   {"cortex-x925", 0x410fd850},
    {"olympus", 0x4e0f0100},     {},
};

static void add_memory(struct encoder *encoder, struct node *node, uint64_t start, uint64_t end)
{
    uint64_t size = encoder->machine.block_size;
    uint64_t count = LS_MAX(node->block_count, round_up(end, size) / size);
    if (count > MAX_BLOCKS)
        fail(nullptr, "node %u has more than %d blocks of memory", node->id, MAX_BLOCKS);
    uint64_t *blocks = ls_arena_array(&encoder->arena, count / 64 + 1, sizeof(*blocks));
    NEED(blocks);
    for (uint64_t i = 0; i * 64 < node->block_count; i++)
        blocks[i] = node->blocks[i];
    for (uint64_t block = start / size; block * size < end; block++)
        blocks[block / 64] |= LS_BIT(block % 64);
    node->blocks = blocks;
    node->block_count = count;
}

static struct node *find_node(struct encoder *encoder, uint32_t id)
{
    struct machine *machine = &encoder->machine;
    LS_FOR_EACH(node, &machine->nodes)
        if (node->id == id)
            return node;
    struct node node = {.id = id};
    add_memory(encoder, &node, id * NODE_MEMORY, (id + 1) * NODE_MEMORY);
    NEED(LS_PUSH(&machine->nodes, node));
    return &machine->nodes.items[machine->nodes.count - 1];
}

void machine_directive(struct encoder *encoder, struct line *line)
{
    struct machine *machine = &encoder->machine;
    machine->arch = keep(encoder, line_text(line, "arch", ""));
    machine->cpuid = keep(encoder, line_text(line, "cpuid", ""));
    machine->hostname = keep(encoder, line_text(line, "hostname", "scenario"));
    machine->release = keep(encoder, line_text(line, "release", "6.12.0-scenario"));
    machine->cpu_count = (uint32_t)line_within(line, "cpus", 4, 1, MAX_CPUS);
    machine->line_size = (uint32_t)line_number(line, "line_size", 64);
    machine->block_size = line_within(line, "block_size", 1 << 27, 1, UINT64_MAX);
    big_endian = line_flag(line, "big_endian");
    machine->long_is_32_bits = line_flag(line, "32_bit");
    machine->omitted = parse_features(line, line_text(line, "omit", ""));

    uint32_t nodes = (uint32_t)line_within(line, "nodes", 1, 1, MAX_NODES);
    uint32_t sockets = (uint32_t)line_within(line, "sockets", nodes, 1, MAX_CPUS);
    machine->nodes.count = 0;
    for (uint32_t id = 0; id < nodes; id++)
        find_node(encoder, id);
    for (uint32_t i = 0; i < machine->cpu_count; i++)
        machine->cpus[i] = (struct cpu){.node = i * nodes / machine->cpu_count,
                                        .socket = i * sockets / machine->cpu_count};
}

/* The CPUs that a list such as `0-3,8` names, as a flag for each. */
static void parse_cpus(const struct machine *machine, const struct line *line, const char *list,
                       bool *chosen)
{
    for (const char *item; (item = next_item(line, &list));) {
        uint64_t low, high;
        parse_range(line, item, &low, &high);
        if (high >= machine->cpu_count)
            fail(line, "the machine has no CPU %ju", (uintmax_t)high);
        while (low <= high)
            chosen[low++] = true;
    }
}

void node_directive(struct encoder *encoder, struct line *line)
{
    struct node *node = find_node(encoder, (uint32_t)line_within(line, "id", 0, 0, MAX_NODES - 1));
    bool chosen[MAX_CPUS] = {};
    parse_cpus(&encoder->machine, line, line_text(line, "cpus", ""), chosen);
    for (uint32_t i = 0; i < MAX_CPUS; i++)
        if (chosen[i])
            encoder->machine.cpus[i].node = node->id;

    const char *memory = line_text(line, "memory", nullptr);
    if (memory)
        node->block_count = 0;
    for (const char *item; (item = next_item(line, &memory));) {
        uint64_t start, end;
        parse_range(line, item, &start, &end);
        add_memory(encoder, node, start, end);
    }
}

void cpu_directive(struct encoder *encoder, struct line *line)
{
    if (encoder->spe.enabled)
        fail(line, "'cpu' must come before 'spe'");
    bool chosen[MAX_CPUS] = {};
    parse_cpus(&encoder->machine, line, line_required(line, "id"), chosen);
    for (uint32_t i = 0; i < MAX_CPUS; i++) {
        struct cpu *cpu = &encoder->machine.cpus[i];
        if (!chosen[i])
            continue;
        cpu->socket = (uint32_t)line_within(line, "socket", cpu->socket, 0, MAX_CPUS);
        cpu->midr = line_names(line, "midr", cores, "") ?: cpu->midr;
        cpu->event_filter = line_number(line, "filter", cpu->event_filter);
    }
}
