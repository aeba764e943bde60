/*
 * Names for the addresses of a capture: joins the timeline's mappings to the files that hold their
 * symbols. Files load on first use. Any thread may ask, passing its own worker number, and the
 * results last as long as the names do. What cannot be named, for whatever cause, has no name.
 */
#pragma once

#include "base/text.h"
#include "symbols/finder.h"
#include "symbols/source_line.h"
#include "timeline/timeline.h"

struct ls_machine_code;
struct ls_module;
struct ls_names;

struct ls_name {
    /* Unique to the symbol, and 0 when there is none. Never order by it: it varies between runs. */
    uint64_t id;
    uint64_t offset;      /* of the address from the symbol's start */
    uint64_t size;        /* of the symbol */
    uint64_t map_address; /* what perf prints for want of a symbol: mostly the file offset */
    /* The file that the address belongs to. For a .bss, that is not the mapping's own. */
    uint32_t file;
    bool is_data;      /* an object, not a function */
    bool is_unsized;   /* `size` is only the distance to the next symbol */
    bool holds_others; /* another symbol starts within it */
};

[[nodiscard]] struct ls_error *ls_names_create(const struct ls_capture *capture,
                                               const struct ls_timeline *timeline,
                                               const struct ls_symbol_options *options,
                                               unsigned threads, const struct ls_log *log,
                                               struct ls_names **names);
/* Warns of the files that were needed and lacking or unverified, so the timeline must still exist.
 */
void ls_names_destroy(struct ls_names *names);
LS_DEFINE_CLEANUP(ls_names)
/* Drops those warnings, for a caller that reports the verdicts itself. */
void ls_names_keep_quiet(struct ls_names *names);
/* Drops only those about lacking files. */
void ls_names_omit_missing(struct ls_names *names);
/* Looks for one of the timeline's files, and says how far its names can be trusted. */
enum ls_verdict ls_names_verdict(struct ls_names *names, uint32_t file);

/* Whether it is sure that no address in a mapping has a symbol. */
static inline bool ls_mapping_is_nameless(const struct ls_timeline *timeline, uint32_t mapping)
{
    const struct ls_mapping *mapped = &timeline->mappings.items[mapping];
    return timeline->files.items[mapped->file].kind == LS_FILE_ANONYMOUS && !mapped->image;
}

/* For code and data alike; `mapping` may be 0. Cached, and cheap enough to call on every access. */
struct ls_name ls_names_find(struct ls_names *names, unsigned worker, uint32_t mapping,
                             uint64_t address);
/*
 * True if there are no symbols for the mapping at all, so ls_names_find gives no name, and the same
 * file, for all its addresses that lie on the same side of the kernel's start as this one.
 */
bool ls_names_lack_symbols(struct ls_names *names, uint32_t mapping, uint64_t address);
/* The name of a symbol that ls_names_find gave, demangled on first use. `id` is not 0. */
const char *ls_names_text(struct ls_names *names, uint64_t id);

/* The ELF file that an address belongs to, or nullptr, and the link-time address in it. Not cached.
 */
struct ls_module *ls_names_module(struct ls_names *names, uint32_t mapping, uint64_t address,
                                  uint64_t *module_address);

/* The same for machine code. False if the file may not be the one that ran. */
bool ls_names_code(struct ls_names *names, uint32_t mapping, uint64_t address,
                   struct ls_machine_code *code, uint64_t *module_address);

/* Reads DWARF: ask once for each distinct address, and only for those that are shown. */
struct ls_source_line ls_names_line(struct ls_names *names, unsigned worker, uint32_t mapping,
                                    uint64_t address);
/*
 * Appends perf's `srcline` text: "file.c:12", else "symbol+16" if `symbol_will_do`, else
 * "file[offset]", else "??:0". The text is as the files give it, and may not be printable.
 */
void ls_names_put_srcline(struct ls_names *names, unsigned worker, uint32_t mapping,
                          uint64_t address, bool symbol_will_do, struct ls_text *text);
