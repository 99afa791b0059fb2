#include "engine/event_queue.hpp"

#include <map>

#include "support/test.hpp"

namespace weir::test::event_queue {

TEST_CASE("events come out by time and then in the order of scheduling") {
  for_all(300, [] {
    // Near the wheel's rim and its word boundaries, and -1 for a pop.
    const auto moves = *rc::gen::scale(4, rc::gen::container<std::vector<int>>(rc::gen::element(
                                              -1, -1, -1, 0, 1, 63, 64, 960, 1023, 1024, 1025, 2048, 70'000)));
    detail::EventQueue queue;
    std::multimap<Duration, std::uint32_t> expected;
    std::uint32_t serial = 0;
    const auto pop = [&] {
      RC_ASSERT(queue.pop_before(expected.begin()->first) == nullptr);
      detail::Event* const event = queue.pop_before(Duration::max());
      RC_ASSERT(event->subject == expected.begin()->second);
      RC_ASSERT(queue.now() == expected.begin()->first);
      expected.erase(expected.begin());
      queue.recycle(event);
    };
    const auto push = [&](int delay) {
      detail::Event* const event = queue.make();
      event->subject = serial++;
      expected.emplace(queue.now() + Duration{delay}, event->subject);
      queue.schedule(event, queue.now() + Duration{delay});
    };
    // Sometimes enough for the tree, with many at equal times.
    for (int backlog = *any_below(20) == 0 ? 1500 : 0; backlog > 0; --backlog) {
      push(1024 * (backlog % 71));
    }
    for (const int delay : moves) {
      if (delay >= 0) {
        push(delay);
      } else if (!expected.empty()) {
        pop();
      }
    }
    while (!expected.empty()) {
      pop();
    }
    RC_ASSERT(queue.pop_before(Duration::max()) == nullptr);
  });
}

}  // namespace weir::test::event_queue
