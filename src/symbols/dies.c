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
    if (dwarf_cu_info(die->cu, &version, &unit_type, nullptr, nullptr, nullptr, nullptr, nullptr) !=
        0)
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
