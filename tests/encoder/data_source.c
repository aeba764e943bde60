#include "data_source.h"

#include <ctype.h>

#define OP(value) ((uint64_t)(value))
#define LEVEL(value) ((uint64_t)(value) << 5)
#define SNOOP(value) ((uint64_t)(value) << 19)
#define LOCK(value) ((uint64_t)(value) << 24)
#define TLB(value) ((uint64_t)(value) << 26)
#define NUMBER(value) ((uint64_t)(value) << 33)
#define REMOTE LS_BIT(37)
#define SNOOPX(value) ((uint64_t)(value) << 38)
#define BLOCK(value) ((uint64_t)(value) << 40)
#define HOPS(value) ((uint64_t)(value) << 43)

static const struct name names[] = {
    {"load", OP(2)},
    {"store", OP(4)},
    {"prefetch", OP(8)},
    {"exec", OP(16)},
    {"hit", LEVEL(2)},
    {"miss", LEVEL(4)},
    {"l1", LEVEL(0x8) | NUMBER(1)},
    {"lfb", LEVEL(0x10) | NUMBER(12)},
    {"l2", LEVEL(0x20) | NUMBER(2)},
    {"l3", LEVEL(0x40) | NUMBER(3)},
    {"ram", LEVEL(0x80) | NUMBER(13)},
    {"remote-ram", LEVEL(0x100) | NUMBER(13) | REMOTE},
    {"remote-ram2", LEVEL(0x200) | NUMBER(13) | REMOTE},
    {"remote-cache", LEVEL(0x400) | NUMBER(11) | REMOTE},
    {"remote-cache2", LEVEL(0x800) | NUMBER(11) | REMOTE},
    {"io", LEVEL(0x1000) | NUMBER(10)},
    {"uncached", LEVEL(0x2000) | NUMBER(8)},
    {"l4", NUMBER(4)},
    {"l2-mhb", NUMBER(5)},
    {"msc", NUMBER(6)},
    {"l0", NUMBER(7)},
    {"cxl", NUMBER(9)},
    {"any-cache", NUMBER(11)},
    {"pmem", NUMBER(14)},
    {"remote", REMOTE},
    {"snoop-none", SNOOP(2)},
    {"snoop-hit", SNOOP(4)},
    {"snoop-miss", SNOOP(8)},
    {"hitm", SNOOP(16)},
    {"fwd", SNOOPX(1)},
    {"peer", SNOOPX(2)},
    {"locked", LOCK(2)},
    {"tlb-hit", TLB(2)},
    {"tlb-miss", TLB(4)},
    {"tlb-l1", TLB(8)},
    {"tlb-l2", TLB(16)},
    {"tlb-walker", TLB(32)},
    {"tlb-os", TLB(64)},
    {"block-data", BLOCK(2)},
    {"block-addr", BLOCK(4)},
    {"hops-core", HOPS(1)},
    {"hops-node", HOPS(2)},
    {"hops-socket", HOPS(3)},
    {"hops-board", HOPS(4)},
    {},
};

static const struct {
    uint64_t mask, not_available;
} fields[] = {
    {OP(0x1f), OP(1)},  {LEVEL(0x3fff), LEVEL(1)}, {SNOOP(0x1f) | SNOOPX(3), SNOOP(1)},
    {LOCK(3), LOCK(1)}, {TLB(0x7f), TLB(1)},       {NUMBER(15), NUMBER(15)},
};

uint64_t parse_data_source(const struct line *line, const char *list)
{
    if (isdigit((unsigned char)*list) && !strchr(list, ','))
        return parse_number(line, list);
    uint64_t word = 0;
    for (const char *item; (item = next_item(line, &list));)
        word |= parse_name(line, names, item);
    for (size_t i = 0; i < LS_COUNT(fields); i++)
        if (!(word & fields[i].mask))
            word |= fields[i].not_available;
    return word;
}
