"""Applies the advice in a JSON finding to a program's source, as its reader would."""

import re


def declaration(name):
    """Matches the line that declares a member or a global, giving its indent and the rest."""
    return rf"(?m)^( *)((?!return)\w[\w:<> ]*[ *]{name}\b[^;(\n]*;\n)"


def replace_once(pattern, replacement, source):
    source, count = re.subn(pattern, replacement, source, count=1)
    assert count, f"the advice names what the source lacks: {pattern}"
    return source


def align(source, name, alignment):
    return replace_once(declaration(name), rf"\1alignas({alignment}) \2", source)


def last_word(name):
    return re.findall(r"\w+", name)[-1]


def align_named(source, fix):
    for placement in fix["layout"]:
        if placement["aligned"]:
            source = align(source, last_word(placement["name"]), fix["alignment"])
    return source


def reorder_members(source, fix):
    lines = [re.search(declaration(last_word(placement["name"])), source)[0]
             for placement in fix["layout"]]
    ordered = iter(lines)
    source = "".join(next(ordered) if line in lines else line for line in source.splitlines(True))
    return align_named(source, fix)


def pad_elements(source, fix):
    name, aligned = last_word(fix["subject"]), f"alignas({fix['alignment']})"
    if re.search(rf"struct {name} {{", source):
        return replace_once(rf"(struct {name} {{\n *)", rf"\1{aligned} ", source)
    # An array of numbers becomes an array of structs.
    source = re.sub(rf"\b{name}\[\w+\]", r"\g<0>.value", source)
    return replace_once(rf"(?m)^(\w+) ({name}\[\w+\])\.value;",
                        rf"struct {{ {aligned} \1 value; }} \2;", source)


REMEDIES = {
    "align-members": align_named,
    "align-globals": align_named,
    "reorder-members": reorder_members,
    "pad-elements": pad_elements,
    "align-objects": pad_elements,
}


def apply_advice(source, finding):
    fix = finding["fix"]
    assert fix, f"no fix comes with: {finding['advice']}"
    source = REMEDIES[fix["remedy"]](source, fix)
    if "aligned_alloc" in finding["advice"]:
        source = source.replace("malloc(", f"aligned_alloc({fix['alignment']}, ")
    return source
