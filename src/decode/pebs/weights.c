#include "decode/pebs/weights.h"

#include "cores/intel.h"

bool ls_event_weighs_aborts(const struct ls_capture *capture, size_t event)
{
    if (ls_raw_is_pebs(capture->raw))
        return event == LS_RAW_PEBS_ABORTS;
    const struct ls_machine *machine = &capture->machine;
    const struct ls_attr *attr = &capture->events.items[event].attr;
    const struct ls_intel_model *model = ls_intel_model_of(machine->cpuid);
    if (!model || !(attr->sample_type & (LS_SAMPLE_WEIGHT | LS_SAMPLE_WEIGHT_STRUCT)))
        return false;
    bool generic = attr->type == LS_EVENT_HARDWARE || attr->type == LS_EVENT_RAW;
    const struct ls_intel_core *core =
        ls_intel_core_of(model, generic ? "cpu" : ls_machine_pmu_name(machine, attr->type));
    return core &&
           ls_intel_weighs_aborts(core, attr->config, attr->sample_type & LS_SAMPLE_TRANSACTION);
}
