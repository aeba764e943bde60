#include "sideband.h"

#include "container.h"
#include "events.h"

#include <sys/mman.h>

static void end_sideband(struct encoder *encoder, size_t start, struct origin origin)
{
    put_sample_id(encoder, origin);
    end_record(&encoder->data, start);
}

/* Begins a record whose first members are a pid and a tid. */
static size_t begin_task(struct ls_text *out, uint32_t type, unsigned misc, struct origin task)
{
    size_t start = begin_record(out, type, misc);
    put32(out, task.pid);
    put32(out, task.tid);
    return start;
}

static void put_comm(struct encoder *encoder, struct line *line, unsigned misc)
{
    struct origin origin = line_origin(encoder, line);
    size_t start = begin_task(&encoder->data, LS_RECORD_COMM, misc, origin);
    put_padded(&encoder->data, line_required(line, "name"), 8);
    end_sideband(encoder, start, origin);
}

void comm_directive(struct encoder *encoder, struct line *line)
{
    put_comm(encoder, line, 0);
}

void exec_directive(struct encoder *encoder, struct line *line)
{
    put_comm(encoder, line, LS_MISC_COMM_EXEC);
}

static void put_lifetime(struct encoder *encoder, struct line *line, uint32_t type, unsigned misc)
{
    struct ls_text *out = &encoder->data;
    struct origin origin = line_origin(encoder, line);
    uint64_t parent = line_number(line, "ppid", origin.pid);
    size_t start = begin_record(out, type, misc);
    put32(out, origin.pid);
    put32(out, parent);
    put32(out, origin.tid);
    put32(out, line_number(line, "ptid", parent));
    put64(out, origin.time);
    end_sideband(encoder, start, origin);
}

void fork_directive(struct encoder *encoder, struct line *line)
{
    unsigned misc = line_flag(line, "synthesized") ? LS_MISC_FORK_EXEC : 0;
    put_lifetime(encoder, line, LS_RECORD_FORK, misc);
}

void exit_directive(struct encoder *encoder, struct line *line)
{
    put_lifetime(encoder, line, LS_RECORD_EXIT, 0);
}

static uint32_t line_protection(struct line *line, const char *file)
{
    const char *text = line_text(line, "prot", file[0] == '/' && file[1] != '/' ? "rx" : "rw");
    return (strchr(text, 'r') ? PROT_READ : 0) | (strchr(text, 'w') ? PROT_WRITE : 0) |
           (strchr(text, 'x') ? PROT_EXEC : 0);
}

/* Appends the id in its 20 bytes of room, and returns its size. */
static size_t put_build_id(struct ls_text *out, struct line *line, const char *key)
{
    size_t start = out->length;
    line_hex(line, key, out);
    size_t size = out->length - start;
    if (size > LS_BUILD_ID_MAX)
        fail(line, "a build-id has at most %d bytes", LS_BUILD_ID_MAX);
    put_zeros(out, LS_BUILD_ID_MAX - size);
    return size;
}

/* An inode that depends only on the name, or 0 for what is not a file. */
static uint64_t usual_inode(const char *file)
{
    uint32_t inode = 0;
    if (file[0] == '/' && file[1] != '/')
        for (; *file; file++)
            inode = inode * 31 + (unsigned char)*file;
    return inode;
}

static void put_file_identity(struct ls_text *out, struct line *line, const char *file)
{
    if (line_text(line, "build_id", nullptr)) {
        size_t size_at = out->length;
        put32(out, 0);
        size_t size = put_build_id(out, line, "build_id");
        store(out->bytes + size_at, size, 1);
        return;
    }
    uint64_t inode = line_number(line, "inode", usual_inode(file));
    put32(out, line_number(line, "major", inode ? 8 : 0));
    put32(out, line_number(line, "minor", inode ? 1 : 0));
    put64(out, inode);
    put64(out, line_number(line, "generation", 0));
}

static void put_mapping(struct encoder *encoder, struct line *line, uint32_t type)
{
    struct ls_text *out = &encoder->data;
    struct origin origin = line_origin(encoder, line);
    const char *file = line_text(line, "file", "//anon");
    uint32_t protection = line_protection(line, file);
    unsigned misc = line_flag(line, "kernel") ? LS_MODE_KERNEL : LS_MODE_USER;
    misc |= protection & PROT_EXEC ? 0 : LS_MISC_MMAP_DATA;
    if (type == LS_RECORD_MMAP2 && line_text(line, "build_id", nullptr))
        misc |= LS_MISC_MMAP_BUILD_ID;

    size_t start = begin_task(out, type, misc, origin);
    put64(out, parse_number(line, line_required(line, "start")));
    put64(out, line_number(line, "size", PAGE_BYTES));
    put64(out, line_number(line, "offset", 0));
    if (type == LS_RECORD_MMAP2) {
        put_file_identity(out, line, file);
        put32(out, protection);
        put32(out,
              line_number(line, "flags", line_flag(line, "shared") ? MAP_SHARED : MAP_PRIVATE));
    }
    put_padded(out, file, 8);
    end_sideband(encoder, start, origin);
}

void mmap_directive(struct encoder *encoder, struct line *line)
{
    put_mapping(encoder, line, LS_RECORD_MMAP);
}

void mmap2_directive(struct encoder *encoder, struct line *line)
{
    put_mapping(encoder, line, LS_RECORD_MMAP2);
}

void kernel_directive(struct encoder *encoder, struct line *line)
{
    struct ls_text *out = &encoder->data;
    struct origin origin = {.pid = NO_ID};
    uint64_t address = line_number(line, "start", KERNEL_TEXT);
    const char *module = line_text(line, "file", nullptr);
    size_t start = begin_task(out, LS_RECORD_MMAP, LS_MODE_KERNEL, origin);
    put64(out, address);
    put64(out, line_number(line, "size", 1 << 24));
    put64(out, line_number(line, "offset", module ? 0 : address));
    put_padded(out, module ? module : "[kernel.kallsyms]_text", 8);
    end_sideband(encoder, start, origin);
}

static void put_switch_half(struct encoder *encoder, unsigned misc, struct origin own,
                            struct origin other)
{
    end_sideband(encoder, begin_task(&encoder->data, LS_RECORD_SWITCH_CPU_WIDE, misc, other), own);
}

/* Notes that `next` runs, and returns the thread that it takes the CPU from. */
static struct origin take_cpu(struct encoder *encoder, struct origin next)
{
    struct cpu *cpu = &encoder->machine.cpus[next.cpu % MAX_CPUS];
    struct origin previous = {cpu->pid, cpu->tid, next.cpu, next.time};
    cpu->pid = next.pid;
    cpu->tid = next.tid;
    return previous;
}

void put_switch(struct encoder *encoder, struct origin next)
{
    struct origin previous = take_cpu(encoder, next);
    put_switch_half(encoder, LS_MISC_SWITCH_OUT, previous, next);
    put_switch_half(encoder, 0, next, previous);
}

void switch_directive(struct encoder *encoder, struct line *line)
{
    struct origin next = line_origin(encoder, line);
    bool out = line_flag(line, "out");
    if (line_flag(line, "per_thread")) {
        unsigned misc = out ? LS_MISC_SWITCH_OUT : 0;
        end_sideband(encoder, begin_record(&encoder->data, LS_RECORD_SWITCH, misc), next);
    } else if (out) {
        put_switch_half(encoder, LS_MISC_SWITCH_OUT, take_cpu(encoder, next), next);
    } else if (line_flag(line, "in")) {
        put_switch_half(encoder, 0, next, take_cpu(encoder, next));
    } else {
        put_switch(encoder, next);
    }
}

void ksymbol_directive(struct encoder *encoder, struct line *line)
{
    struct ls_text *out = &encoder->data;
    size_t start = begin_record(out, LS_RECORD_KSYMBOL, 0);
    put64(out, parse_number(line, line_required(line, "start")));
    put32(out, line_number(line, "size", PAGE_BYTES));
    put16(out, line_number(line, "type", 1));
    put16(out, line_flag(line, "unregister"));
    put_padded(out, line_required(line, "name"), 8);
    end_sideband(encoder, start, line_origin(encoder, line));
}

void build_id_directive(struct encoder *encoder, struct line *line)
{
    struct ls_text *out = &encoder->build_ids;
    const char *file = line_required(line, "file");
    bool kernel = line_flag(line, "kernel") || strcmp(file, "[kernel.kallsyms]") == 0;
    size_t start =
        begin_record(out, 0, LS_MISC_BUILD_ID_SIZE | (kernel ? LS_MODE_KERNEL : LS_MODE_USER));
    put32(out, NO_ID);
    put(out, put_build_id(out, line, "id"), 1);
    put_zeros(out, 3);
    put_padded(out, file, 64);
    end_record(out, start);
}
