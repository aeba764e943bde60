/* A row for each finding. */
#include "output/explain/explain.h"

void ls_finding_put_csv_header(struct ls_csv *csv)
{
    ls_csv_field(csv);
    ls_text_put(csv->text, "kind,name,evidence,members,unit,function,file,line,advice");
}

static void put_members(const struct ls_finding *finding, struct ls_csv *csv)
{
    LS_AUTO(ls_text_free) struct ls_text names = {};
    for (size_t i = 0; i < finding->parts.count; i++) {
        const char *name = ls_new_part_name(finding, i, false);
        if (name)
            ls_text_printf(&names, "%s%s", names.length ? " " : "", name);
    }
    ls_csv_string(csv, names.length ? ls_text_string(&names) : nullptr);
    csv->text->failed |= names.failed;
}

static struct ls_code_site costliest_site(const struct ls_finding *finding)
{
    const struct ls_accessor *best = nullptr;
    LS_FOR_EACH(part, &finding->parts)
        LS_FOR_EACH(accessor, &part->accessors)
            if (!best || ls_cost_amount(accessor->cost, finding->unit) >
                             ls_cost_amount(best->cost, finding->unit))
                best = accessor;
    return best ? best->site : (struct ls_code_site){};
}

void ls_finding_put_csv(const struct ls_finding *finding, struct ls_csv *csv)
{
    ls_csv_string(csv, ls_finding_kind_name(finding->kind));
    ls_csv_string(csv, finding->name);
    ls_csv_string(csv, finding->measured.samples ? "measured" : "inferred");
    put_members(finding, csv);
    ls_csv_string(csv, ls_cost_unit_name(finding->unit));
    struct ls_code_site site = costliest_site(finding);
    ls_csv_string(csv, site.function);
    ls_csv_string(csv, site.line.path);
    if (site.line.path)
        ls_csv_unsigned(csv, site.line.line);
    else
        ls_csv_field(csv);
    ls_csv_string(csv, finding->advice.text);
}

void ls_finding_put_csv_cost(const struct ls_finding *finding, struct ls_csv *csv)
{
    if (!finding) {
        ls_csv_field(csv);
        ls_csv_field(csv);
        ls_csv_field(csv);
        return;
    }
    ls_csv_unsigned(csv, ls_cost_amount(finding->cost, finding->unit));
    ls_csv_unsigned(csv, finding->cost.samples);
    ls_csv_real(csv, ls_finding_share(finding));
}

void ls_explanation_put_csv(const struct ls_explanation *explanation, struct ls_text *text)
{
    struct ls_csv csv = {text};
    ls_finding_put_csv_header(&csv);
    ls_text_put(text, ",cost,samples,share");
    ls_csv_end_row(&csv);
    LS_FOR_EACH(finding, &explanation->findings.list) {
        ls_finding_put_csv(finding, &csv);
        ls_finding_put_csv_cost(finding, &csv);
        ls_csv_end_row(&csv);
    }
}
