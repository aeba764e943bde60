"""Tiny libraries with many kinds of DWARF. Their bytes do not depend on where they are built."""

import lzma
import subprocess

C = """
typedef struct { _Atomic int count; unsigned low : 3, high : 9; } stats;
typedef union { long word; char bytes[8]; } pthread_mutex_t;
struct hidden;
struct queue {
    _Alignas(16) stats grid[2][3];
    pthread_mutex_t lock;
    union { enum { OFF, ON } state; short half; };
    struct hidden *hidden;
    void (*done)(void);
    long rest[];
} queue;
static struct { long hits, misses; } split;
int outside(long), taken(void);
static inline long inner(struct queue *q, int i) { long v = q->rest[i]; return outside(v) + v; }
static inline long outer(struct queue *q, int i) { return inner(q, i) * inner(q, i + 1); }
long run(void *argument)
{
    struct queue *q = argument;
    static int calls;
    for (int i = 0; i < calls; i++)
        split.hits += outer(q, i);
    calls += taken() + outside((long)taken);
    return split.misses++ + split.hits;
}
"""
OTHER_UNIT = """
struct hidden { volatile long value; } hidden;
char _RNvMNtCs1234_5crate5queueINtB2_4RingFG_RL0_hEuKj8_E4push, _Z1fITkSt8integraliEvT_;
"""
CPP = """
namespace std {
template <class T, int N> struct array { T items[N]; };
inline namespace __1 { template <class T> struct atomic { T value; }; }
}
namespace pool {
struct Empty {};
struct Base { int id; };
struct Left : virtual Base { char tag; };
struct Slot : Empty, Left {
    struct Inner;
    static int made;
    std::array<std::atomic<long>, 2> counts;
    int Base::*field;
    Inner *inner;
    int get(const Base &base) { return base.*field + tag; }
} slot;
struct Slot::Inner { decltype(nullptr) none; } inner;
int Slot::made;
int run(Slot *slot, Base base) { return slot->get(base); }
}
"""
FLAGS = ["-O2", "-g", "-fPIC", "-shared", "-nostdlib", "-Wl,-z,max-page-size=16,-z,norelro"]
CLANG = ["clang-22", "-fuse-ld=lld"]
BUILDS = [
    ["gcc", "-gdwarf-5", "a.c", "b.c"],
    ["gcc", "-gdwarf-4", "-fcf-protection", "-Wl,-z,ibtplt", "a.c", "b.c"],
    ["gcc", "-gdwarf-2", "-gstrict-dwarf", "a.c"],
    ["gcc", "-gdwarf64", "a.c"],
    ["gcc", "-gz=zlib", "a.c"],
    ["gcc", "-gz=zlib-gnu", "a.c"],
    [*CLANG, "-gdwarf-5", "a.c", "b.c"],
    [*CLANG, "--target=aarch64_be-linux-gnu", "-gdwarf-4", "a.c"],
    [*CLANG, "--target=i386-linux-gnu", "-gdwarf-5", "a.c"],
    [*CLANG, "-gdwarf-5", "a.cpp"],
    [*CLANG, "-gdwarf-4", "-fdebug-types-section", "a.cpp"],
    [*CLANG, "-gdwarf-5", "-fdebug-types-section", "a.cpp"],
]


def binaries(path):
    folder = path.parent
    for name, source in ("a.c", C), ("b.c", OTHER_UNIT), ("a.cpp", CPP):
        (folder / name).write_text(source)

    def output_of(*command):
        subprocess.run(command, cwd=folder, check=True)
        return path.read_bytes()

    for build in BUILDS:
        yield output_of(*build, *FLAGS, "-fno-rtti" if "a.cpp" in build else "-std=c11",
                        f"-ffile-prefix-map={folder}=/src", "-o", path.name)
    yield output_of("llvm-objcopy-22", "--compress-debug-sections=zstd", path)
    symbols = output_of("llvm-objcopy-22", "--strip-debug", path)
    (folder / "symbols.xz").write_bytes(lzma.compress(symbols, preset=0))
    yield output_of("llvm-objcopy-22", "--strip-all", "--add-section=.gnu_debugdata=symbols.xz",
                    path)
