"""A program with pairs of members to contend for, and scenarios in which threads do."""

SOURCE = """
struct pair { long left, right; } __attribute__((aligned(128)));
#ifdef MOVED
long filler[1000] = {1};
struct { long extra, head, tail; } __attribute__((aligned(128))) queue = {1};
#else
struct { long head, tail; } __attribute__((aligned(128))) queue = {1};
#endif
struct pair stats = {1}, third = {1};
long own[2][512] __attribute__((aligned(128))) = {1};
void push(void) { queue.head++; }
void pop(void) { queue.tail++; }
void work(void) { own[0][0]++; }
int main(void) { push(); pop(); work(); }
"""
STORE = "src=store,l1,hit"
HITM = "src=load,l3,hit,hitm"
HIT = "src=load,l1,hit,snoop-none"


def start(program=None, base=0x555555554000, names=("producer", "consumer")):
    lines = ["machine cpus=64", "comm name=app"]
    if program:
        lines.append(f"binary file={program} base={base}")
    for i, name in enumerate(names):
        lines += [f"fork tid={101 + i}", f'comm tid={101 + i} name="{name}"']
    return "\n".join(lines) + "\n"


def contend(first, second, rounds, weight=200, ips=("push", "pop")):
    """Each round is a store and a HITM load by each of two threads."""
    return "".join(f"sample tid={101 + i} cpu={i} ip={ips[i]} addr={address} {STORE}\n"
                   f"sample tid={101 + i} cpu={i} ip={ips[i]} addr={address} {HITM} "
                   f"weight={weight}\n" for i, address in enumerate((first, second))) * rounds


def calm(samples, weight=50):
    """Each of two threads loads data of its own."""
    return "".join(f"sample tid={101 + i} cpu={i} ip=work addr=own+{4096 * i} {HIT} "
                   f"weight={weight} repeat={samples // 2}\n" for i in range(2))
