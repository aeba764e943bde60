#include "output/inspect/topology.h"

#include "base/inert.h"
#include "decode/data_src_text.h"

#include <inttypes.h>

static void put_siblings(struct ls_text *text, const char *level, struct ls_strings lists)
{
    for (size_t i = 0; i < lists.count; i++)
        LS_PUT_LINE(text, "# sibling %-7s : %s", level, lists.items[i]);
}

void ls_cpu_topology_put(const struct ls_header_view *view)
{
    const struct ls_machine *machine = view->machine;
    put_siblings(view->text, "sockets", machine->sockets);
    put_siblings(view->text, "dies", machine->dies);
    put_siblings(view->text, "threads", machine->cores);

    bool has_ids = false;
    LS_FOR_EACH(cpu, &machine->cpus)
        has_ids |= cpu->core != -1;
    if (!has_ids && machine->cores.count)
        ls_text_put(view->text, "# Core ID and Socket ID information is not available\n");
    for (size_t i = 0; has_ids && i < machine->cpus.count; i++) {
        const struct ls_cpu *cpu = &machine->cpus.items[i];
        ls_text_printf(view->text, "# CPU %zu: Core ID %d, ", i, cpu->core);
        if (machine->dies.count)
            ls_text_printf(view->text, "Die ID %d, ", cpu->die);
        ls_text_printf(view->text, "Socket ID %d\n", cpu->socket);
    }
}

void ls_numa_topology_put(const struct ls_header_view *view)
{
    LS_FOR_EACH(node, &view->machine->nodes) {
        if (!node->cpu_list)
            continue;
        LS_PUT_LINE(view->text, "# node%u meminfo  : total = %" PRIu64 " kB, free = %" PRIu64 " kB",
                    node->id, node->total_kb, node->free_kb);
        LS_PUT_LINE(view->text, "# node%u cpu list : %s", node->id, node->cpu_list);
    }
}

void ls_caches_put(const struct ls_header_view *view)
{
    if (view->machine->caches.count)
        ls_text_put(view->text, "# CPU cache info:\n");
    LS_FOR_EACH(cache, &view->machine->caches)
        LS_PUT_LINE(view->text, "#  L%u %-15s %8s [%s]", cache->level, cache->type, cache->size,
                    cache->cpu_list);
}

static void put_memory_node(const struct ls_machine *machine, uint32_t id, struct ls_text *text)
{
    uint64_t size = 0;
    LS_FOR_EACH(range, &machine->memory)
        size += range->node_id == id ? range->end - range->start : 0;
    ls_text_printf(text, "#  %3u [", id);
    if (size)
        ls_put_page_size(text, size);
    ls_text_put(text, size ? "]: " : "0B]: ");

    const char *separator = "";
    LS_FOR_EACH(range, &machine->memory) {
        if (range->node_id != id)
            continue;
        uint64_t first = range->start / machine->memory_block_size;
        uint64_t last = range->end / machine->memory_block_size - 1;
        ls_text_printf(text, "%s%" PRIu64, separator, first);
        if (last != first)
            ls_text_printf(text, "-%" PRIu64, last);
        separator = ",";
    }
    ls_text_char(text, '\n');
}

void ls_memory_topology_put(const struct ls_header_view *view)
{
    const struct ls_machine *machine = view->machine;
    if (!machine->memory_block_size || machine->memory_nodes.count > LS_MAX_NODES)
        return;
    LS_PUT_LINE(view->text,
                "# memory nodes (nr %zu, block size 0x%" PRIx64 "):", machine->memory_nodes.count,
                machine->memory_block_size);
    LS_FOR_EACH(id, &machine->memory_nodes)
        put_memory_node(machine, *id, view->text);
}

void ls_hybrid_topology_put(const struct ls_header_view *view)
{
    struct ls_strings pairs = view->description->hybrid_cpus;
    ls_text_put(view->text, "# hybrid cpu system:\n");
    for (size_t i = 0; i < pairs.count; i += 2)
        LS_PUT_LINE(view->text, "# %s cpu list : %s", pairs.items[i], pairs.items[i + 1]);
}

void ls_domains_put(const struct ls_header_view *view)
{
    struct ls_text *text = view->text;
    ls_text_printf(text, "# schedstat version\t: %u\n# Maximum sched domains\t: %u\n",
                   view->description->schedstat_version, view->description->most_domains);
    LS_FOR_EACH(domain, &view->description->domains) {
        if (!domain->place)
            ls_text_printf(text, "# cpu\t\t: %u\n# nr_domains\t: %u\n", domain->cpu, domain->count);
        ls_text_printf(text, "# Domain\t\t: %u\n", domain->id);
        if (domain->name)
            LS_PUT_LINE(text, "# Domain name      : %s", domain->name);
        LS_PUT_LINE(text, "# Domain cpu map   : %s", domain->cpu_mask);
        LS_PUT_LINE(text, "# Domain cpu list  : %s", domain->cpu_list);
    }
}
