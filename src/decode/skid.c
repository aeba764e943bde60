#include "decode/skid.h"

#include "cores/intel.h"

/* PEBS records the ip after the instruction. The kernel corrects that from precision 2 up. */
bool ls_capture_has_skid(const struct ls_capture *capture)
{
    LS_FOR_EACH(event, &capture->events)
        if (event->attr.sample_type & LS_SAMPLE_ADDR &&
            ls_bits(event->attr.flags, LS_ATTR_PRECISE_SHIFT, 2) == 1 &&
            event->attr.type != LS_EVENT_SOFTWARE && ls_intel_model_of(capture->machine.cpuid))
            return true;
    return false;
}
