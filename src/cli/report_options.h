/* The options of perf report, and the steps from them to text, for each command that takes them. */
#pragma once

#include "cli/interface.h"
#include "output/report.h"

#define LS_LOAD_KEYS "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked"
#define LS_DEFAULT_MEMORY_KEYS LS_LOAD_KEYS ",local_ins_lat,local_p_stage_cyc"
#define LS_TIMER_KEYS "symbol_daddr,dso_daddr,sym,dso,direction,width,locked"

struct ls_report_request {
    struct ls_report_options report;
    struct ls_report_format format;
    enum ls_interface interface;
    unsigned max_stack;
    bool children;
    bool inverted;
};

/* Sets the defaults, but for the default keys, and has ls_cli_parse fill the request. */
void ls_report_request_init(struct ls_report_request *request, enum ls_report_mode mode,
                            struct ls_cli *cli);
/* Opens the capture, and builds and prints the report. */
[[nodiscard]] struct ls_error *ls_report_request_run(struct ls_report_request *request,
                                                     struct ls_cli *cli);
