/* A perf.data file in any form: its header, features, records, timeline and samples. */
#include "harness.h"

#include "analysis/session.h"

struct ls_error *fuzz(struct ls_cursor input)
{
    return fuzz_decode((struct ls_session_options){.path = fuzz_file(input)});
}
