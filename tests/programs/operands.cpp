// Compiled, never run. The comments are as in operands.c.
#include <atomic>
#include <memory>
#include <thread>
#include <vector>

struct Slot {
    long key;
    volatile long count;
    volatile long errors;
};

struct Base {
    virtual ~Base() = default;
    volatile long inherited;
};

struct Queue : Base {
    std::atomic<long> head;
    std::atomic<long> tail;
    std::vector<Slot> slots;
    std::atomic<Slot *> current;
    volatile long pushes;
    void push(int id);
};

void Queue::push(int id)
{
    pushes = 1;          // -> Queue.pushes
    inherited = 2;       // -> Queue.inherited
    slots[id].count = 3; // -> Slot.count
}

extern "C" void inlined_atomic(Queue &queue)
{
    for (int i = 0; i < 1000; i++)
        queue.tail.store(i, std::memory_order_relaxed);
}

void atomic_pointer(Queue &queue)
{
    queue.current.load()->errors = 1; // -> Slot.errors
}

void elements(std::vector<Slot> &slots)
{
    for (Slot &slot : slots)
        slot.errors = 0; // -> Slot.errors
}

void owners(std::unique_ptr<Slot> &one, std::unique_ptr<Slot[]> &many,
            const std::shared_ptr<Slot> &shared, std::vector<std::unique_ptr<Slot>> &all, int id)
{
    one->count = 1;      // -> Slot.count
    many[id].errors = 2; // -> Slot.errors
    shared->errors = 3;  // -> Slot.errors
    all[id]->count = 4;  // -> Slot.count
}

int main(int count, char **)
{
    Queue queue;
    queue.slots.resize(1);
    queue.push(0);
    std::vector<std::unique_ptr<Slot>> so_that_clang_describes_it(1);
    Slot local{};
    std::vector<Slot> slots(count);
    std::vector<long> sums(count);
    auto shared = std::make_shared<Slot>();
    std::thread by_reference([&] {
        for (int i = 0; i < 1000; i++)
            local.errors = i; // -> Slot.errors
    });
    std::thread by_index([&slots, &sums, count] {
        for (int i = 0; i < 1000; i++) {
            slots[count - 1].count = i;                     // -> Slot.count
            static_cast<volatile long &>(sums[count]) += i; // -> long
        }
    });
    std::thread by_value([shared] {
        for (int i = 0; i < 1000; i++)
            shared->count = i; // -> Slot.count
    });
    std::thread by_argument(
        [](Slot *slot) {
            for (int i = 0; i < 1000; i++)
                slot->count = i; // -> Slot.count
        },
        &local);
    by_reference.join();
    local.count = 1; // -> Slot.count by local
    by_index.join();
    by_value.join();
    by_argument.join();
}
