#include <csignal>
#include <thread>
#include <weir/detail/activity.hpp>
#include <weir/detail/packing.hpp>
#include <weir/detail/workers.hpp>
#include <weir/errors.hpp>

#include "support/test.hpp"

namespace weir::test::workers {

using namespace std::chrono_literals;
using detail::Worker;
using detail::WorkerLoss;

WorkerLoss loss_of(const std::function<void(Worker&)>& work, const WorkerLimits& limits = {.stall = 200ms}) {
  return std::get<WorkerLoss>(detail::run_in_worker(limits, {work}));
}

TEST_CASE("a worker's messages arrive whole and in order") {
  const std::string large(1'000'000, 'x');
  std::vector<std::string> heard;
  const auto work = [&](Worker& worker) {
    worker.send(large);
    worker.send("");
    worker.send("last");
  };
  const auto outcome =
      detail::run_in_worker({}, {work}, [&](std::string_view message) { heard.emplace_back(message); });
  CHECK(std::get<std::string>(outcome) == "last");
  CHECK((heard == std::vector<std::string>{large, "", "last"}));
}

TEST_CASE("a lost worker says how it ended and how far it had got") {
  const WorkerLoss crash = loss_of([](Worker& worker) {
    worker.publish(7);
    std::abort();
  });
  CHECK((crash.cause == WorkerLoss::Cause::crash && crash.position == 7));
  CHECK_CONTAINS(crash.what, "SIGABRT");
  CHECK(loss_of([](Worker&) { _exit(0); }).what == "an actor ended the process with status 0");
  CHECK(loss_of([](Worker&) { throw std::bad_alloc(); }).cause == WorkerLoss::Cause::memory);
  CHECK(error_of<InputError>([] { loss_of([](Worker&) { throw InputError("bad"); }); }) == "bad");
}

TEST_CASE("a worker that hangs is ended and one that is only slow is not") {
  const auto hang = [](Worker&) { std::this_thread::sleep_for(1h); };
  CHECK(loss_of(hang).what == "a handler had not returned after 200 ms");
  CHECK(loss_of(hang, {.deadline = Deadline::after(0s)}).cause == WorkerLoss::Cause::stopped);
  const auto plod = [](Worker& worker) {
    for (int step = 0; step < 150; ++step) {
      std::this_thread::sleep_for(10ms);
      detail::pulse();
    }
    worker.send("done");
  };
  CHECK(std::get<std::string>(detail::run_in_worker({.stall = 1s}, {plod})) == "done");
}

TEST_CASE("the caller keeps its own signal handlers while a worker runs") {
  const auto handler_of = [](int signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    return action.sa_handler;
  };
  // All are read before the first worker, which might change one for good.
  const auto handlers = [&] {
    return std::array{handler_of(SIGSEGV), handler_of(SIGABRT), handler_of(SIGFPE), handler_of(SIGINT),
                      handler_of(SIGCHLD)};
  };
  const auto before = handlers();
  bool are_kept = false;
  detail::run_in_worker({}, {[](Worker& worker) { worker.send(""); }},
                        [&](std::string_view) { are_kept = handlers() == before; });
  CHECK(are_kept);
}

TEST_CASE("what is packed is unpacked as it was") {
  using Packed = std::map<std::string, std::vector<std::optional<std::int64_t>>>;
  for_all(200, [] {
    Packed value;
    for (const std::string& key : *rc::gen::arbitrary<std::vector<std::string>>()) {
      value[key] = {std::nullopt, *rc::gen::arbitrary<std::int64_t>()};
    }
    RC_ASSERT((detail::unpack<Packed>(detail::pack(value)) == value));
  });
}

}  // namespace weir::test::workers
