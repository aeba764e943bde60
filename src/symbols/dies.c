#include "symbols/dies.h"

/* The low bits of an id. The offset is above them. */
enum home {
    HOME_INFO = 1,
    HOME_TYPES,  /* DWARF 4's .debug_types */
    HOME_SHARED, /* dwz's file */
    HOME_COUNT,
};

uint64_t ls_die_id(Dwarf *dwarf, Dwarf_Die *die)
{
    Dwarf_Half version;
    uint8_t unit_type;
    if (dwarf_cu_info(die->cu, &version, &unit_type, NULL, NULL, NULL, NULL, NULL) != 0)
        return 0;
    uint64_t place = dwarf_dieoffset(die) * HOME_COUNT;
    Dwarf *owner = dwarf_cu_getdwarf(die->cu);
    if (owner != dwarf)
        return owner == dwarf_getalt(dwarf) ? place + HOME_SHARED : 0;
    return place + (version < 5 && unit_type == DW_UT_type ? HOME_TYPES : HOME_INFO);
}

bool ls_die_of_id(Dwarf *dwarf, uint64_t id, Dwarf_Die *die)
{
    switch (id % HOME_COUNT) {
    case HOME_INFO:
        return dwarf_offdie(dwarf, id / HOME_COUNT, die);
    case HOME_TYPES:
        return dwarf_offdie_types(dwarf, id / HOME_COUNT, die);
    case HOME_SHARED:
        return dwarf_offdie(dwarf_getalt(dwarf), id / HOME_COUNT, die);
    default:
        return false;
    }
}

bool ls_die_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute value;
    return dwarf_formref_die(dwarf_attr(die, attribute, &value), target);
}

bool ls_die_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute value;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &value), type);
}

uint64_t ls_die_number(Dwarf_Die *die, unsigned attribute, uint64_t absent)
{
    Dwarf_Attribute value;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, attribute, &value), &number) == 0 ? number : absent;
}

/* dwarf_decl_file takes file 0 for none, though in DWARF 5 it is the unit's own. */
struct ls_source_line ls_die_declared(Dwarf_Die *die)
{
    Dwarf_Attribute value;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    int line;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &value), &index) != 0 ||
        !dwarf_cu_die(value.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (!index && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0 ||
        dwarf_decl_line(die, &line) != 0)
        return (struct ls_source_line){0};
    return (struct ls_source_line){dwarf_filesrc(files, index, NULL, NULL), line};
}

static bool may_hold_declarations(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return ls_tag_is_record(tag) || tag == DW_TAG_namespace || tag == DW_TAG_subprogram ||
           tag == DW_TAG_lexical_block || tag == DW_TAG_module;
}

/*
 * Moves to the next sibling, or else that of the nearest scope which has one. Asking libdw for a
 * scope's sibling would parse its children again, so this steps over the zero that ends them.
 */
static bool advance(Dwarf_Die *die, unsigned *depth)
{
    Dwarf_Die next;
    int status = dwarf_siblingof(die, &next);
    if (status == 0) {
        bool is_forward = (char *)next.addr > (char *)die->addr;
        *die = next;
        return is_forward;
    }
    Dwarf_CU *unit = die->cu;
    for (char *at = status > 0 ? next.addr : NULL; at && *depth;) {
        --*depth;
        if (!dwarf_die_addr_die(dwarf_cu_getdwarf(unit), ++at, die) || die->cu != unit)
            return false;
        if (*at)
            return true;
    }
    return false;
}

void ls_die_walk(Dwarf_Die *unit, ls_die_visit_fn *visit, void *context)
{
    Dwarf_Die scopes[LS_MAX_TYPE_DEPTH];
    unsigned depth = 0;
    Dwarf_Die die;
    for (bool more = dwarf_child(unit, &die) == 0; more;) {
        visit(context, &die, scopes, depth);
        Dwarf_Die child;
        if (depth < LS_COUNT(scopes) && may_hold_declarations(&die) &&
            dwarf_child(&die, &child) == 0) {
            scopes[depth++] = die;
            die = child;
        } else {
            more = advance(&die, &depth);
        }
    }
}
