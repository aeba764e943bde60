"""Made-up /sys and /proc trees, for SYSFS_PATH and PROC_PATH, and a container's filter."""

PMUS = "sys/bus/event_source/devices/"
PARANOID = "proc/sys/kernel/perf_event_paranoid"
RELEASE = "proc/sys/kernel/osrelease"
ROOT = {
    "proc/self/status": "CapEff:\t000001ffffffffff\nSeccomp:\t0",
    "proc/self/uid_map": "         0          0 4294967295",
    PARANOID: "2",
    RELEASE: "6.12.0-1",
    "sys/devices/system/cpu/online": "0-1",
    PMUS + "software/type": "1",
}
USER = {"proc/self/status": "CapEff:\t0000000000000000\nSeccomp:\t0"}
ARM = {"proc/cpuinfo": "processor\t: 0\nCPU implementer\t: 0x41\nCPU part\t: 0xd0c"}
SECCOMP_LAUNCHER = r"""
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <stdlib.h>
#include <unistd.h>

/* Runs argv[2] with argv[1] as the seccomp verdict on perf_event_open. */
int main(int argc, char **argv)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, strtoul(argv[1], NULL, 0)),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, steps}))
        return 98;
    return execv(argv[2], argv + 2);
}
"""
DOCKERS_VERDICT = 0x50001  # EPERM


def x86(vendor, family, model):
    return {"proc/cpuinfo": f"processor\t: 0\nvendor_id\t: {vendor}\ncpu family\t: {family}\n"
                            f"model\t\t: {model}\nmodel name\t: Made up"}


def pmu(name, number, formats, events=None, **files):
    files = {"type": str(number), **files,
             **{f"format/{key}": value for key, value in formats.items()},
             **{f"events/{key}": value for key, value in (events or {}).items()}}
    return {f"{PMUS}{name}/{key}": value for key, value in files.items()}


def spe(index, cpus):
    formats = {"ts_enable": "config:0", "pa_enable": "config:1", "jitter": "config:16",
               "load_filter": "config:33", "store_filter": "config:34",
               "min_latency": "config2:0-11"}
    return pmu(f"arm_spe_{index}", 20 + index, formats, cpumask=cpus)


def intel(name, number, events, **files):
    formats = {"event": "config:0-7", "umask": "config:8-15", "ldlat": "config1:0-15"}
    return pmu(name, number, formats, events, **{"caps/max_precise": "3"}, **files)


LOADS = {"mem-loads": "event=0xcd,umask=0x1,ldlat=3"}
TSX = {"tx-abort": "event=0xc9,umask=0x4"}
GOLDEN_COVE = {**LOADS, "mem-stores": "event=0xcd,umask=0x2",
               "mem-loads-aux": "event=0x03,umask=0x82"}
GRACEMONT = {"mem-loads": "event=0xd0,umask=0x5,ldlat=3", "mem-stores": "event=0xd0,umask=0x6"}
OLD_ZEN = {**x86("AuthenticAMD", 25, 17), **pmu("ibs_op", 11, {"cnt_ctl": "config:19"})}
ZEN4 = {**OLD_ZEN, PMUS + "ibs_op/format/swfilt": "config2:0"}

HOSTS = {
    "neoverse": {**ARM, **spe(0, "0-1")},
    "two-spe": {**ARM, **spe(0, "0"), **spe(1, "1")},
    "arm-vm": ARM,
    "haswell": {**x86("GenuineIntel", 6, 63),
                **intel("cpu", 4, {**LOADS, **TSX, "mem-stores": "event=0xd0,umask=0x82"})},
    "nehalem": {**x86("GenuineIntel", 6, 26),
                **intel("cpu", 4, {"mem-loads": "event=0x0b,umask=0x10,ldlat=3"})},
    "sapphire-rapids": {**x86("GenuineIntel", 6, 143), **intel("cpu", 4, {**GOLDEN_COVE, **TSX})},
    "alder-lake": {**x86("GenuineIntel", 6, 151), **intel("cpu_core", 4, GOLDEN_COVE, cpus="0"),
                   **intel("cpu_atom", 10, GRACEMONT, cpus="1")},
    "old-zen": OLD_ZEN,
    "zen4": ZEN4,
    "zen5": {**ZEN4, PMUS + "ibs_op/format/ldlat": "config1:0-11", PMUS + "ibs_op/caps/ldlat": "1"},
    "power": {"proc/cpuinfo": "processor\t: 0\ncpu\t\t: POWER9\nmodel\t\t: 9006-22P",
              **pmu("cpu", 4, {"event": "config:0-51"},
                    {"mem-loads": "event=0x34340401e0", "mem-stores": "event=0x343c0401e0"})},
    "vm": x86("GenuineIntel", 6, 143),
}


def make_host(folder, name, changes=None):
    """Writes a host's files, as root sees them, and returns the environment that selects them."""
    for path, text in {**ROOT, **HOSTS[name], **(changes or {})}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text + "\n")
    return {"SYSFS_PATH": str(folder / "sys"), "PROC_PATH": str(folder / "proc")}
