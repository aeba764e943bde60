"""The perf command that recording plans, on made-up machines."""

import os
import shlex
import subprocess

import pytest
from hosts import PARANOID, PMUS, RELEASE, USER, make_host

SPE = "ts_enable=1,pa_enable=1,load_filter=1,store_filter=1"
FULL = "-d -W --phys-data --sample-cpu"
HASWELL = "-e cpu/mem-loads,ldlat=30/P -e cpu/mem-stores/P"
TIMER = ("-e cpu-clock:u --user-regs=ax,bx,cx,dx,si,di,bp,sp,ip,flags,r8,r9,r10,r11,r12,r13,r14,r15"
         " -F 1999 -d --sample-cpu")
NO_PEBS = {PMUS + "cpu/caps/max_precise": "0"}
OLD_KERNEL = {RELEASE: "5.15.0-91-generic"}
NAMESPACE = {"proc/self/uid_map": "0 1000 1"}

# The host, changes to it, our arguments, perf's, and part of the line that names the source.
PLANS = [
    ("neoverse", {}, "record",
     f"-e arm_spe_0/{SPE},jitter=1/ --switch-events -c 4096 -d --sample-cpu", "Arm SPE"),
    ("neoverse", USER, "mem record -t store",
     "-e arm_spe_0/ts_enable=1,store_filter=1/ --switch-events -d --sample-cpu --all-user",
     "user code only"),
    ("two-spe", {}, "c2c record", f"-e arm_spe_0/{SPE},min_latency=30/ "
     f"-e arm_spe_1/{SPE},min_latency=30/ --switch-events -d --sample-cpu", "Arm SPE"),
    ("haswell", {}, "record", f"{HASWELL} {FULL}", "stores have an address but no latency"),
    ("haswell", USER, "record", f"{HASWELL} -d -W --sample-cpu --all-user", "user code only"),
    ("haswell", NAMESPACE, "record", f"{HASWELL} -d -W --sample-cpu --all-user", "user code only"),
    ("haswell", {**USER, PARANOID: "1"}, "record", f"{HASWELL} {FULL}", "Intel PEBS"),
    ("haswell", {}, "c2c record -W -k -l 50 -e ldlat-loads",
     f"-e cpu/mem-loads,ldlat=50/P {FULL} --all-kernel", "Intel PEBS"),
    ("haswell", {}, "mem -t store record --ldlat 50 -U -p",
     f"-e cpu/mem-stores/P {FULL} --all-user", "Intel PEBS"),
    ("haswell", {}, "record --weight abort", f"-e cpu/tx-abort/pp --transaction {FULL}", "aborts"),
    ("haswell", {}, "record --source timer", TIMER, "with the timer;"),
    ("haswell", NO_PEBS, "record", TIMER, "because the PMU has no PEBS"),
    ("nehalem", {}, "record", f"-e cpu/mem-loads,ldlat=30/P {FULL}", "cannot sample stores"),
    ("sapphire-rapids", {}, "record",
     f"-e {{cpu/mem-loads-aux/,cpu/mem-loads,ldlat=30/}}:P -e cpu/mem-stores/P {FULL}", "PEBS"),
    ("alder-lake", {}, "record",
     "-e {cpu_core/mem-loads-aux/,cpu_core/mem-loads,ldlat=30/}:P -e cpu_core/mem-stores/P "
     f"-e cpu_atom/mem-loads,ldlat=30/P -e cpu_atom/mem-stores/P {FULL}", "Intel PEBS"),
    ("zen4", {}, "record -F 999", f"-e ibs_op// --raw-samples -F 999 {FULL}", "AMD IBS"),
    ("zen4", USER, "record", "-e ibs_op/swfilt=1/ --raw-samples -d -W --sample-cpu --all-user",
     "user code only"),
    ("zen5", {}, "c2c record -l 256", f"-e ibs_op/ldlat=256/ --raw-samples {FULL}", "AMD IBS"),
    ("old-zen", OLD_KERNEL, "record", f"-e ibs_op// --raw-samples {FULL} -a", "all processes"),
    ("old-zen", USER, "record", TIMER, "kernel.perf_event_paranoid=1"),
    ("old-zen", {**USER, **OLD_KERNEL}, "record", TIMER, "kernel.perf_event_paranoid=0"),
    ("power", {}, "record", f"-e cpu/mem-loads/ -e cpu/mem-stores/ {FULL}", "POWER"),
    ("vm", {}, "record", TIMER, "because this machine has no PMU"),
    ("vm", {}, "c2c record -u -e ldlat-loads", TIMER, "cannot choose"),
    ("vm", {}, "mem record -- -g -a -z -m 64 -e page-faults",
     f"{TIMER} -g --compression-level --mmap-pages=64 --event=page-faults -a", "the timer"),
]


@pytest.fixture
def dry_run(linesight, tmp_path):
    def dry_run(host, changes, arguments, **options):
        dry_run.env = make_host(tmp_path, host, changes)
        words = arguments.replace("record", "record --dry-run").split()
        return linesight(*words, env=dry_run.env, cwd=tmp_path, **options)

    return dry_run


@pytest.mark.parametrize("host, changes, ours, perfs, said", PLANS)
def test_plan(dry_run, host, changes, ours, perfs, said):
    result = dry_run(host, changes, f"{ours} ls -l")
    words = shlex.split(result.stdout)
    words.remove("--no-bpf-event")
    assert " ".join(words) == f"perf record -o perf.data {perfs} -- ls -l"
    assert said in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize("version", ["system", "newest"])
@pytest.mark.parametrize("host, changes, ours", [plan[:3] for plan in PLANS if plan[3] != TIMER])
def test_perf_parses_the_plan(dry_run, request, tmp_path, version, host, changes, ours):
    if "--user-regs" in (plan := dry_run(host, changes, f"{ours} true").stdout) \
            and os.uname().machine != "x86_64":
        plan = " ".join(word for word in plan.split() if "--user-regs" not in word)
    program = "perf" if version == "system" else request.getfixturevalue("perf").path
    env = {"SYSFS_PATH": dry_run.env["SYSFS_PATH"], "PATH": os.environ["PATH"]}

    def parse(plan):
        return subprocess.run([program, "record", "--dry-run", *shlex.split(plan)[2:]], env=env,
                              cwd=tmp_path, capture_output=True, text=True)

    result = parse(plan)
    assert result.returncode == 0, result.stderr
    assert parse(plan.replace(" -e ", " -e absent/x/ -e ", 1)).returncode


@pytest.mark.parametrize("changes, remedy", [
    ({}, "enable it in the firmware"),
    ({"sys/devices/system/cpu/vulnerabilities/meltdown": "Mitigation: PTI"}, "kpti=off"),
    ({"proc/cmdline": "ro kpti=1"}, "kpti=off"),
    ({"sys/bus/platform/devices/arm,spe-v1/uevent": ""}, "modprobe arm_spe_pmu"),
])
def test_hidden_spe(dry_run, changes, remedy):
    fallen_back = dry_run("arm-vm", changes, "record true")
    assert remedy in fallen_back.stderr and "x28,x29,lr,sp,pc " in fallen_back.stdout
    forced = dry_run("arm-vm", changes, "record --source spe true", check=False)
    assert forced.returncode == 1 and remedy in forced.stderr


@pytest.mark.parametrize("host, changes, arguments, cause", [
    ("vm", USER, "record -a", "sudo sysctl kernel.perf_event_paranoid=0"),
    ("haswell", USER, "c2c record -k true", "sudo sysctl kernel.perf_event_paranoid=1"),
    ("vm", {}, "c2c record -k true", "the timer sees only user code"),
    ("vm", {}, "record --source pebs true", "no Intel PMU"),
    ("power", {}, "record --source timer true", "only on x86-64 and aarch64"),
    ("alder-lake", {}, "record --weight abort true", "tsx=on"),
    ("haswell", {}, "record --weight abort --ldlat 9 true", "exclude each other"),
    ("neoverse", {}, "record -F 99 true", "use -c"),
    ("zen5", {}, "record --ldlat 30 true", "from 128 to 2048"),
    ("vm", {}, "record", "nothing to record"),
    ("vm", {}, "record -p 1x", "not '1x'"),
    ("vm", {}, "record -F 9 -c 9 true", "exclude each other"),
    ("vm", {}, "record -a --duration nan", "not 'nan'"),
    ("vm", {}, "record -a --duration 0", "not '0'"),
    ("vm", {}, "record --source magic true", "spe, pebs, ibs, power or timer"),
    ("vm", {}, "mem record -e cycles true", "unknown event 'cycles'"),
    ("vm", {}, "c2c record -- --switch-output true", "one file"),
])
def test_refusal(dry_run, host, changes, arguments, cause):
    result = dry_run(host, changes, arguments, check=False)
    assert result.returncode and not result.stdout
    assert cause in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize("host, names", [("neoverse", ["spe-load", "spe-store", "spe-ldst"]),
                                         ("haswell", ["ldlat-loads", "ldlat-stores"]),
                                         ("zen4", ["mem-ldst"]), ("vm", ["timer"])])
def test_event_list(dry_run, host, names):
    listed = dry_run(host, {}, "c2c record -e list").stdout
    assert listed == "".join(f"{name:13}: available\n" for name in names)


def test_a_duration_without_a_command_is_a_sleep(dry_run):
    assert dry_run("vm", {}, "record -p 7,8 --duration 1.5m").stdout.endswith(" 7,8 -- sleep 90\n")


def test_a_shell_reads_the_dry_run_back(linesight):
    words = ["it's", "", "a b", "$HOME", "*", "{a,b}", "~", "new\nline", "\\", "#"]
    plan = linesight("record", "--dry-run", "--", *words).stdout
    shell = subprocess.run(["bash", "-c", f'printf "%s\\0" {plan}'], capture_output=True, text=True)
    assert shell.stdout.split("\0")[-len(words) - 1:-1] == words
