#include "record/host.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    LINE_SIZE = 2048,
    DEFAULT_PARANOID = 2,
    SYS_ADMIN_CAPABILITY = 21,
    PERFMON_CAPABILITY = 38,
};

struct line {
    char text[LINE_SIZE];
};

/* What follows "KEY:" in a file, or its first line for no key. Empty if there is none. */
static struct line read_line(const char *root, const char *name, const char *key)
{
    struct line found = {};
    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", root, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return found;
    for (char line[LINE_SIZE]; fgets(line, sizeof(line), file);) {
        const char *value = line;
        if (key) {
            if (strncmp(line, key, strlen(key)) != 0)
                continue;
            value += strlen(key);
            value += strspn(value, " \t");
            if (*value++ != ':')
                continue;
        }
        value += strspn(value, " \t");
        memcpy(found.text, value, strcspn(value, "\n"));
        break;
    }
    fclose(file);
    return found;
}

bool ls_host_says(const struct ls_host *host, const char *text, const char *format, ...)
{
    char name[PATH_MAX / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof(name), format, arguments);
    va_end(arguments);
    struct line line = read_line(host->sysfs, name, nullptr);
    return strcmp(line.text, text) == 0;
}

bool ls_host_has(const struct ls_host *host, const char *format, ...)
{
    char name[PATH_MAX / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof(name), format, arguments);
    va_end(arguments);

    char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s/%s", host->sysfs, name);
    char *pattern = strrchr(path, '/');
    *pattern++ = '\0';
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(folder));)
        found = fnmatch(pattern, entry->d_name, 0) == 0;
    closedir(folder);
    return found;
}

static struct ls_error *list_pmus(struct ls_host *host)
{
    const char *path = ls_arena_printf(&host->arena, "%s/" LS_PMU_FOLDER, host->sysfs);
    LS_NEED(path);
    ls_auto_free struct dirent **entries = nullptr;
    int count = scandir(path, &entries, nullptr, versionsort);
    bool kept = true;
    for (int i = 0; i < count; i++) {
        const char *name = ls_arena_string(&host->arena, entries[i]->d_name);
        kept = kept && name && LS_PUSH(&host->pmus, name);
        free(entries[i]);
    }
    LS_NEED(kept);
    return nullptr;
}

static void identify_cpu(struct ls_host *host)
{
    struct line vendor = read_line(host->procfs, "cpuinfo", "vendor_id");
    struct line family = read_line(host->procfs, "cpuinfo", "cpu family");
    struct line model = read_line(host->procfs, "cpuinfo", "model");
    if (!*family.text) {
        struct line implementer = read_line(host->procfs, "cpuinfo", "CPU implementer");
        host->isa = *implementer.text ? LS_HOST_ARM : LS_HOST_OTHER;
        return;
    }
    host->isa = LS_HOST_X86;
    char cpuid[3 * LINE_SIZE];
    snprintf(cpuid, sizeof(cpuid), "%s,%s,%s", vendor.text, family.text, model.text);
    host->intel = ls_intel_model_of(cpuid);
}

static void read_permissions(struct ls_host *host)
{
    struct line paranoid = read_line(host->procfs, "sys/kernel/perf_event_paranoid", nullptr);
    host->paranoid = *paranoid.text ? (int)strtol(paranoid.text, nullptr, 10) : DEFAULT_PARANOID;

    /* Capabilities count only in the first user namespace, which maps every id. */
    struct line ids = read_line(host->procfs, "self/uid_map", nullptr);
    struct line capabilities = read_line(host->procfs, "self/status", "CapEff");
    uint64_t enough = LS_BIT(SYS_ADMIN_CAPABILITY) | LS_BIT(PERFMON_CAPABILITY);
    host->privileged = (strtoull(capabilities.text, nullptr, 16) & enough) &&
                       (!*ids.text || strstr(ids.text, " 4294967295"));

    struct line seccomp = read_line(host->procfs, "self/status", "Seccomp");
    host->filtered = strtol(seccomp.text, nullptr, 10) != 0;
}

static const char *root_of(const char *variable, const char *usual)
{
    const char *root = getenv(variable);
    return root && *root ? root : usual;
}

struct ls_error *ls_host_read(struct ls_host *host)
{
    host->sysfs = root_of("SYSFS_PATH", "/sys");
    host->procfs = root_of("PROC_PATH", "/proc");
    identify_cpu(host);
    read_permissions(host);

    struct line boot = read_line(host->procfs, "cmdline", nullptr);
    host->forces_kpti = strstr(boot.text, "kpti=1") || strstr(boot.text, "kpti=on");

    struct line release = read_line(host->procfs, "sys/kernel/osrelease", nullptr);
    char *dot;
    unsigned major = (unsigned)strtoul(release.text, &dot, 10);
    if (*dot == '.')
        host->kernel = ls_kernel_version(major, (unsigned)strtoul(dot + 1, nullptr, 10));
    return list_pmus(host);
}

void ls_host_free(struct ls_host *host)
{
    ls_vector_free(&host->pmus);
    ls_arena_free(&host->arena);
}
