/*
 * Each thread counts in its own element of a std::vector.
 *
 * Answer: false-sharing Tally.events
 */
#include <atomic>
#include <thread>
#include <vector>

#include "workers.h"

struct Tally {
    std::atomic<long> events{0};
};

int main()
{
    std::vector<Tally> tallies(WORKERS);
    std::vector<std::thread> threads;
    set_alarm();
    for (int i = 0; i < WORKERS; i++)
        threads.emplace_back([&tallies, i] {
            pin(i);
            Tally &mine = tallies[i];
            while (running())
                mine.events.fetch_add(1, std::memory_order_relaxed);
        });
    for (auto &thread : threads)
        thread.join();
}
