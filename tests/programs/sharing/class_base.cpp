/*
 * One member is inherited and the other is the class's own. Lambdas reach them through methods.
 *
 * Answer: false-sharing Session.references Session.requests
 */
#include <atomic>
#include <memory>
#include <thread>

#include "workers.h"

class Counted
{
  public:
    void retain()
    {
        references.fetch_add(1);
    }

  private:
    std::atomic<int> references{0};
};

class Session : public Counted
{
  public:
    void serve()
    {
        ++requests;
    }

  private:
    std::atomic<int> requests{0};
};

int main()
{
    auto session = std::make_unique<Session>();
    set_alarm();
    std::thread owner([target = session.get()] {
        pin(0);
        while (running())
            target->retain();
    });
    std::thread server([target = session.get()] {
        pin(1);
        while (running())
            target->serve();
    });
    owner.join();
    server.join();
}
