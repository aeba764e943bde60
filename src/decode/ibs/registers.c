#include "decode/ibs/registers.h"

#include "capture/format.h"

static enum ls_ibs_unit unit_of(const struct ls_machine *machine, const struct ls_event *event)
{
    /* Without a list of PMUs there is still the event's name, as in "ibs_op/cnt_ctl=1/". */
    const char *pmu = ls_machine_pmu_name(machine, event->attr.type);
    const char *name = *pmu ? pmu : event->name;
    if (strncmp(name, "ibs_op", strlen("ibs_op")) == 0)
        return LS_IBS_OP;
    return strncmp(name, "ibs_fetch", strlen("ibs_fetch")) == 0 ? LS_IBS_FETCH : LS_IBS_NONE;
}

struct ls_ibs_event ls_ibs_event_of(const struct ls_capture *capture, const struct ls_event *event)
{
    struct ls_ibs_event ibs = {};
    if (event->attr.sample_type & LS_SAMPLE_RAW)
        ibs.unit = unit_of(&capture->machine, event);

    /* "AuthenticAMD,25,17,1": the vendor, family, model and stepping. */
    char *comma = strchr(capture->machine.cpuid, ',');
    if (comma)
        ibs.family = (unsigned)strtoul(comma + 1, &comma, 10);
    if (comma && *comma == ',')
        ibs.model = (unsigned)strtoul(comma + 1, nullptr, 10);
    return ibs;
}
