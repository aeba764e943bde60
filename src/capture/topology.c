#include "base/ranges.h"
#include "capture/features.h"

static int32_t read_id(struct ls_cursor *cursor)
{
    int32_t id = (int32_t)ls_cursor_u32(cursor);
    return cursor->overrun ? -1 : id;
}

static struct ls_error *read_cpus(struct ls_capture *capture)
{
    struct ls_cursor cursor = ls_feature(capture, LS_FEATURE_NR_CPUS);
    uint32_t count = ls_cursor_u32(&cursor);
    uint32_t online = ls_cursor_u32(&cursor);
    /* A count that the topology has no room for is only damaged. */
    cursor = ls_feature(capture, LS_FEATURE_CPU_TOPOLOGY);
    if (count > LS_MAX_CPUS)
        return count <= ls_cursor_left(&cursor) / (2 * sizeof(uint32_t))
                   ? ls_past_limit(&capture->input, LS_MAX_CPUS, "CPUs")
                   : nullptr;

    struct ls_machine *machine = &capture->machine;
    machine->online_cpus = online;

    /* Old writers stop after the sockets and cores, or before the dies. */
    LS_TRY(ls_feature_strings(&cursor, 1, &capture->arena, &machine->sockets));
    LS_TRY(ls_feature_strings(&cursor, 1, &capture->arena, &machine->cores));
    struct ls_cursor ids = ls_cursor_slice(&cursor, (size_t)count * 2 * sizeof(uint32_t));
    LS_TRY(ls_feature_strings(&cursor, 1, &capture->arena, &machine->dies));

    for (uint32_t i = 0; i < count; i++) {
        struct ls_cpu cpu = {.core = read_id(&ids)};
        cpu.socket = read_id(&ids);
        cpu.die = read_id(&cursor);
        LS_NEED(LS_PUSH(&machine->cpus, cpu));
    }
    return nullptr;
}

/* Returns how many CPUs the list names. The kernel writes it in ascending order. */
static uint32_t assign_cpus(struct ls_machine *machine, const char *list, size_t node)
{
    uint32_t count = 0;
    uint64_t cpu = 0;
    for (struct ls_range range; ls_range_next(&list, &range);)
        for (cpu = LS_MAX(cpu, range.first); cpu <= range.last && cpu < machine->cpus.count;
             cpu++) {
            machine->cpus.items[cpu].node = (int32_t)node;
            count++;
        }
    return count;
}

static struct ls_error *read_nodes(struct ls_capture *capture)
{
    struct ls_machine *machine = &capture->machine;
    struct ls_cursor cursor = ls_feature(capture, LS_FEATURE_NUMA_TOPOLOGY);
    for (uint32_t count = ls_cursor_u32(&cursor), i = 0; i < count; i++) {
        struct ls_node node = {.id = ls_cursor_u32(&cursor)};
        node.total_kb = ls_cursor_u64(&cursor);
        node.free_kb = ls_cursor_u64(&cursor);
        LS_NEED(node.cpu_list = ls_feature_string(&cursor, &capture->arena));
        if (cursor.overrun)
            break;
        if (i == LS_MAX_NODES)
            return ls_past_limit(&capture->input, LS_MAX_NODES, "NUMA nodes");
        node.cpu_count = assign_cpus(machine, node.cpu_list, i);
        LS_NEED(LS_PUSH(&machine->nodes, node));
    }
    if (!machine->nodes.count)
        LS_NEED(LS_PUSH(&machine->nodes, (struct ls_node){0, (uint32_t)machine->cpus.count}));
    return nullptr;
}

static bool add_memory(struct ls_machine *machine, struct ls_memory_range range)
{
    if (machine->memory.count) {
        struct ls_memory_range *last = &machine->memory.items[machine->memory.count - 1];
        if (last->end == range.start && last->node_id == range.node_id) {
            last->end = range.end;
            return true;
        }
    }
    return LS_PUSH(&machine->memory, range);
}

static int compare_memory(const void *left, const void *right)
{
    const struct ls_memory_range *a = left;
    const struct ls_memory_range *b = right;
    return a->start != b->start ? LS_COMPARE(a->start, b->start)
                                : LS_COMPARE(a->node_id, b->node_id);
}

/* Each node has a bitmap of the memory blocks that it holds. */
static struct ls_error *read_memory(struct ls_capture *capture)
{
    struct ls_cursor cursor = ls_feature(capture, LS_FEATURE_MEM_TOPOLOGY);
    if (ls_cursor_u64(&cursor) != 1) /* version */
        return nullptr;
    uint64_t block_size = capture->machine.memory_block_size = ls_cursor_u64(&cursor);
    for (uint64_t count = ls_cursor_u64(&cursor); count && !cursor.overrun; count--) {
        uint32_t node_id = (uint32_t)ls_cursor_u64(&cursor);
        ls_cursor_u64(&cursor); /* the number of blocks, which the bitmap repeats */
        uint64_t blocks = ls_cursor_u64(&cursor);
        LS_NEED(cursor.overrun || LS_PUSH(&capture->machine.memory_nodes, node_id));
        for (uint64_t base = 0; base < blocks && !cursor.overrun; base += 64)
            for (uint64_t word = ls_cursor_u64(&cursor); word; word &= word - 1) {
                uint64_t start = (base + __builtin_ctzll(word)) * block_size;
                struct ls_memory_range range = {start, start + block_size, node_id};
                LS_NEED(add_memory(&capture->machine, range));
                if (capture->machine.memory.count > LS_MAX_MEMORY_RANGES)
                    return ls_past_limit(&capture->input, LS_MAX_MEMORY_RANGES,
                                         "ranges of physical memory");
            }
    }
    LS_SORT(&capture->machine.memory, compare_memory);
    return nullptr;
}

int ls_machine_node_of(const struct ls_machine *machine, uint64_t phys_addr)
{
    for (size_t low = 0, high = machine->memory.count; low < high;) {
        size_t middle = (low + high) / 2;
        const struct ls_memory_range *range = &machine->memory.items[middle];
        if (phys_addr < range->start)
            high = middle;
        else if (phys_addr >= range->end)
            low = middle + 1;
        else
            return (int)range->node_id;
    }
    return -1;
}

struct ls_error *ls_topology_read(struct ls_capture *capture)
{
    LS_TRY(read_cpus(capture));
    LS_TRY(read_nodes(capture));
    return read_memory(capture);
}
