#include "base/ranges.h"
#include "capture/features.h"

#include <inttypes.h>

static struct ls_error *read_cpus(struct ls_capture *capture)
{
    struct ls_cursor cursor = ls_feature(capture, LS_FEATURE_NR_CPUS);
    uint32_t count = ls_cursor_u32(&cursor);
    if (count > LS_MAX_CPUS) /* twice what Linux allows, so the feature is damaged */
        return NULL;

    /* Two lists of sibling CPUs come first. Old writers stop after them. */
    cursor = ls_feature(capture, LS_FEATURE_CPU_TOPOLOGY);
    for (int list = 0; list < 2; list++)
        for (uint32_t left = ls_cursor_u32(&cursor); left && !cursor.overrun; left--)
            ls_cursor_take(&cursor, ls_cursor_u32(&cursor));
    bool has_ids = ls_cursor_left(&cursor) >= (size_t)count * 2 * sizeof(uint32_t);

    for (uint32_t i = 0; i < count; i++) {
        struct ls_cpu cpu = {.socket = -1, .core = -1};
        if (has_ids) {
            cpu.core = (int32_t)ls_cursor_u32(&cursor);
            cpu.socket = (int32_t)ls_cursor_u32(&cursor);
        }
        LS_NEED(LS_PUSH(&capture->machine.cpus, cpu));
    }
    return NULL;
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
        ls_cursor_take_array(&cursor, 2, sizeof(uint64_t)); /* total and free memory */
        const char *cpus = ls_feature_string(&cursor, &capture->arena);
        LS_NEED(cpus);
        if (cursor.overrun)
            break;
        if (i == LS_MAX_NODES)
            return ls_fail(LS_ERROR_INPUT, "%s has %" PRIu32 " NUMA nodes, and the limit is %d",
                           capture->input.name, count, LS_MAX_NODES);
        node.cpu_count = assign_cpus(machine, cpus, i);
        LS_NEED(LS_PUSH(&machine->nodes, node));
    }
    if (!machine->nodes.count)
        LS_NEED(LS_PUSH(&machine->nodes, (struct ls_node){0, (uint32_t)machine->cpus.count}));
    return NULL;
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
        return NULL;
    uint64_t block_size = ls_cursor_u64(&cursor);
    for (uint64_t count = ls_cursor_u64(&cursor); count && !cursor.overrun; count--) {
        uint32_t node_id = (uint32_t)ls_cursor_u64(&cursor);
        ls_cursor_u64(&cursor); /* the number of blocks, which the bitmap repeats */
        uint64_t blocks = ls_cursor_u64(&cursor);
        for (uint64_t base = 0; base < blocks && !cursor.overrun; base += 64)
            for (uint64_t word = ls_cursor_u64(&cursor); word; word &= word - 1) {
                uint64_t start = (base + __builtin_ctzll(word)) * block_size;
                struct ls_memory_range range = {start, start + block_size, node_id};
                LS_NEED(add_memory(&capture->machine, range));
            }
    }
    LS_SORT(&capture->machine.memory, compare_memory);
    return NULL;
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
