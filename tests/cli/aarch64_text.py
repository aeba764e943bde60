"""What an aarch64 instruction does, worked out from objdump's text and never from its bits.

The results have the shape that tests/tools/decode_aarch64.c prints.
"""

import re
from collections import namedtuple

NONE, SP, LINK = 255, 31, 30
NEXT, BRANCH, JUMP, INDIRECT_JUMP, CALL, RETURN, SYSTEM_CALL, STOP = range(8)
EXTENSIONS = {"lsl": 0, "uxtx": 0, "sxtx": 0, "uxtw": 1, "sxtw": 2}
SIZES = {"b": 1, "h": 2, "w": 4, "s": 4, "x": 8, "d": 8, "q": 16}
REGISTERS = {f"{size}{number}": number for size in "wx" for number in range(31)}
REGISTERS.update(sp=SP, wsp=SP, xzr=NONE, wzr=NONE)

Instruction = namedtuple("Instruction", "flow target is_padding written operands assignments")

OPERAND = re.compile(r"(?:\{.*?\}|\[.*?\]|[^,\s])(?:\[.*?\]|[^,])*")
FLOWS = [(re.compile(pattern), flow) for pattern, flow in (
    (r"bc?\..*|[ct]bn?z", BRANCH), ("b", JUMP), ("br|bra[ab]z?", INDIRECT_JUMP),
    ("blr?|blra[ab]z?", CALL), ("e?ret(a[ab])?|drps", RETURN), ("svc|hvc|smc", SYSTEM_CALL),
    (r"brk|hlt|udf|dcps\d|tcancel", STOP))]
ONLY_READS_FIRST = re.compile(r"cc?m[pn]|cmpp|tst|rmif|setf\d+|cterm..|wf[ei]t")
READ_MODIFY_WRITE = re.compile(r"(cas|swp|(ld|st)(add|clr|eor|set|[su]m(ax|in)))p?a?l?[bh]?")
EXCLUSIVE = re.compile(r"(lda?|stl?)x(r[bh]?|p)")
BLOCK = re.compile(r"cpy.*|setg?[pme]t?n?")


def sum_form(base=NONE, displacement=0, index=NONE, extension=0, scale=0, from_pc=False,
             narrow=False):
    if index == NONE:
        extension = scale = 0
    signed = (displacement + 2**63) % 2**64 - 2**63
    return [base, index, extension, scale, signed, from_pc, narrow]


def evaluate(form, registers):
    base, index, extension, scale, displacement, _, narrow = form
    offset = 0 if index == NONE else registers[index]
    offset = [offset, offset % 2**32, (offset + 2**31) % 2**32 - 2**31][extension]
    total = (0 if base == NONE else registers[base]) + offset * scale + displacement
    return total % 2**(32 if narrow else 64)


def access(address, width, loads, modifies=False, atomic=False, opaque=False, data=()):
    return [address, width, loads or modifies, not loads or modifies, atomic or modifies, opaque,
            [*data, NONE, NONE][:2]]


def number(text):
    return int(text.lstrip("#"), 0)


def modifier(texts):
    """The kind and amount of a trailing `lsl #3` or `sxtw`."""
    kind, _, amount = (texts[0] if texts else "lsl").partition(" ")
    return kind, number(amount or "0")


def address_of(text):
    """The sum in brackets, and whether there is more to the address than that."""
    base, *rest = text.strip("[]!").split(", ")
    if base[0] == "z":
        return sum_form(), True
    if not rest:
        return sum_form(REGISTERS[base]), False
    if rest[0][0] == "z" or rest[-1] == "mul vl":
        return sum_form(REGISTERS[base]), rest[0] != "#0"
    if rest[0][0] == "#":
        return sum_form(REGISTERS[base], number(rest[0])), False
    kind, amount = modifier(rest[1:])
    return sum_form(REGISTERS[base], 0, REGISTERS[rest[0]], EXTENSIONS[kind], 1 << amount), False


def structure_width(name, registers):
    numbers = [int(found) for found in re.findall(r"v(\d+)", registers)]
    count = (numbers[1] - numbers[0]) % 32 + 1 if "-" in registers else len(numbers)
    lanes, element = re.search(r"\.(\d*)(\w)", registers).groups()
    return count * SIZES[element] * (int(lanes) if lanes and not name.endswith("r") else 1)


def width_of(name, registers):
    first = registers[0]
    if first.startswith("{v"):
        return structure_width(name, first)
    if name.startswith("ld1r"):
        return {"q": 16, "o": 32}.get(name[4]) or SIZES[name[-1]]
    if first[0] in "{zp" or name.endswith("gm"):
        return 0
    if "64b" in name:
        return 64
    if name.endswith("g"):
        return 32 if "2" in name else 16
    is_pair = name.startswith("casp") or name.endswith(("p", "psw")) and name != "swp"
    suffix = re.search("(sw|b|h)$", name) if name != "ldrab" else None
    return SIZES[suffix[0][-1] if suffix else registers[-1][0]] * (2 if is_pair else 1)


def registers_loaded(name, registers):
    if name == "ld64b":
        return [n for n in range(registers[0], registers[0] + 8) if n < SP]
    if name.startswith("cas"):
        return registers[:len(registers) // 2]
    if READ_MODIFY_WRITE.fullmatch(name):
        return registers[1:]
    if name.startswith("ld"):
        return registers
    return registers[:1] if EXCLUSIVE.fullmatch(name) or name.startswith("st64bv") else []


def write_back(text, step):
    """The assignment that `[...]!` or `[...], step` makes."""
    address, _ = address_of(text)
    base = address[0]
    if not step:
        return [[base, address]] if text.endswith("!") else []
    if step[0] in REGISTERS:
        return [[base, sum_form(base, index=REGISTERS[step[0]], scale=1)]]
    return [[base, sum_form(base, number(step[0]))]]


def load_or_store(name, texts):
    at = next((i for i, text in enumerate(texts) if text[0] == "["), None)
    if at is None:
        at, address, opaque = 1, sum_form(NONE, number(texts[1]), from_pc=True), False
        assignments = []
    else:
        address, opaque = address_of(texts[at])
        assignments = write_back(texts[at], texts[at + 1:])
    general = [REGISTERS[text] for text in texts[:at] if text in REGISTERS]
    loads, modifies = name.startswith("ld"), bool(READ_MODIFY_WRITE.fullmatch(name))
    exclusive = bool(EXCLUSIVE.fullmatch(name))
    is_whole = not modifies and (name == "ldrab" or not re.search("(sw|b|h|gm?)$|64b", name))
    data = general[exclusive and not loads:] if is_whole and texts[at - 1][0] == "x" else []
    loaded = registers_loaded(name, general)
    written = loaded + [target for target, _ in assignments]
    is_signed = name in ("ldraa", "ldrab")
    operand = access(address, width_of(name, texts[:at]), loads, modifies, exclusive,
                     opaque or is_signed, data)
    return written, [operand], [] if is_signed or address[0] in loaded else assignments


def block(name, texts):
    registers = [REGISTERS[text.strip("[]!")] for text in texts]
    store = access(sum_form(registers[0]), 0, False, opaque=True)
    if name.startswith("set"):
        return registers[:2], [store], []
    return registers, [access(sum_form(registers[1]), 0, True, opaque=True), store], []


def shifted(base, index, kind, amount, sign, narrow):
    if kind not in EXTENSIONS or amount > 30:
        return None
    extension = 0 if narrow else EXTENSIONS[kind]
    return sum_form(base, 0, REGISTERS[index], extension, sign << amount, narrow=narrow)


def value_of(name, texts):
    """The sum that the first register becomes, or None."""
    narrow = texts[0][0] == "w"
    if name in ("neg", "negs"):
        name, texts = "sub", [texts[0], "xzr", *texts[1:]]
    if name == "orr" and texts[1].endswith("zr") and texts[2][0] == "#":
        name, texts = "mov", [texts[0], texts[2]]
    if name in ("adr", "adrp"):
        return sum_form(NONE, number(texts[1]), from_pc=True)
    if name == "mov" and texts[1] in REGISTERS:
        return sum_form(REGISTERS[texts[1]], narrow=narrow)
    if name in ("mov", "movz", "movn") and texts[1][0] == "#":
        value = number(texts[1]) << modifier(texts[2:])[1]
        value = ~value if name == "movn" else value
        return sum_form(NONE, value % 2**32 if narrow else value, narrow=narrow)
    if name in ("add", "adds", "sub", "subs"):
        base, sign = REGISTERS[texts[1]], 1 if name[0] == "a" else -1
        kind, amount = modifier(texts[3:])
        if texts[2] in REGISTERS:
            return shifted(base, texts[2], kind, amount, sign, narrow)
        return sum_form(base, sign * number(texts[2]) << amount, narrow=narrow)
    if name == "lsl" and texts[2][0] == "#":
        return shifted(NONE, texts[1], "lsl", number(texts[2]), 1, narrow)
    if name == "sxtw":
        return shifted(NONE, texts[1], name, 0, 1, narrow)
    is_inserted = name in ("sbfiz", "ubfiz") or name == "ubfx" and texts[2] == "#0"
    if is_inserted and texts[3] == "#32":
        return shifted(NONE, texts[1], name[0] + "xtw", number(texts[2]), 1, narrow)
    return None


def implicitly_written(name, texts):
    if re.fullmatch("(pac|aut)i[ab](sp|z)|xpaclri", name):
        return [LINK]
    if name.endswith("1716"):
        return [17]
    if name == "hint" and texts == ["#0x28"]:  # chkfeat, which binutils 2.40 lacks
        return [16]
    return [SP] if name == "msr" and texts[0] == "spsel" and texts[1][0] == "#" else []


def effects(name, texts):
    """The registers written, the memory operands and the assignments."""
    if name.startswith("prf") or ONLY_READS_FIRST.fullmatch(name):
        return [], [], []
    if BLOCK.fullmatch(name):
        return block(name, texts)
    if name.startswith(("ld", "st", "cas", "swp")):
        return load_or_store(name, texts)
    if name == "dc" and texts[0] in ("zva", "gzva"):
        return [], [access(sum_form(REGISTERS[texts[1]]), 0, False)], []
    if not texts or texts[0] not in REGISTERS:
        return implicitly_written(name, texts), [], []
    target, value = REGISTERS[texts[0]], value_of(name, texts)
    return [target], [], [[target, value]] if value and target != NONE else []


def meaning(name, operands):
    texts = [text.strip() for text in OPERAND.findall(operands.partition("//")[0])]
    flow = next((flow for pattern, flow in FLOWS if pattern.fullmatch(name)), NEXT)
    target = number(texts[-1]) if flow in (BRANCH, JUMP) or name == "bl" else 0
    if flow == NEXT:
        written, accesses, assignments = effects(name, texts)
    else:
        by_flow = {CALL: [LINK], SYSTEM_CALL: range(1 if name == "svc" else 18)}
        written, accesses, assignments = by_flow.get(flow, []), [], []
    mask = sum(1 << register for register in set(written) - {NONE})
    return Instruction(flow, target, name == "nop", mask, accesses, assignments)
