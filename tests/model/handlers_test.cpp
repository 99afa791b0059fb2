// Handlers that break the rules, which a search must not pass.

#include <weir/detail/check.hpp>
#include <weir/errors.hpp>

#include "support/puppet.hpp"
#include "support/test.hpp"

namespace weir::test::handlers {

using namespace std::chrono_literals;

/// Alice's timer fires, and then Bob hears of it.
System relay(const std::function<void(Context&, Puppet&)>& on_tick, const std::function<void(Context&)>& on_note) {
  return two_puppets([=](Context& ctx, Puppet& self, Cue cue) {
    if (cue.is_start() && ctx.self() == alice) {
      ctx.after(1s, Tick{});
    } else if (cue.is_tick(0)) {
      on_tick(ctx, self);
      ctx.send(bob, Note{});
    } else if (cue.is_note(0)) {
      on_note(ctx);
    }
  });
}

std::string complaint_about(const System& system, const CheckOptions& options = {}) {
  return error_of<ModelError>([&] { check(system, no_faults(), {}, options); });
}

TEST_CASE("a handler with state outside its actor is named") {
  int outside = 0;
  CHECK_CONTAINS(complaint_about(relay([&](Context&, Puppet& self) { self.count = ++outside; }, [](Context&) {})),
                 "nondeterminism: the step in which alice handles Tick");
  // Here each handler repeats itself, until the other has run.
  outside = 0;
  CHECK_CONTAINS(
      complaint_about(relay([&](Context& ctx, Puppet&) { ctx.report(Mark{outside}); }, [&](Context&) { outside = 1; })),
      "nondeterminism: the step in which alice handles Tick");
}

struct Counting {
  static constexpr std::string_view name = "counting";
  using Inputs = weir::Inputs<Mark>;
  int seen = 0;

  void on(Judge& /*judge*/, const Mark& /*mark*/) {
    static int outside = 0;
    seen = ++outside;
  }
};
BOOST_DESCRIBE_STRUCT(Counting, (), (seen))

TEST_CASE("so is a monitor") {
  System system = relay([](Context& ctx, Puppet&) { ctx.report(Mark{}); }, [](Context&) {});
  system.promise(Counting{});
  CHECK_CONTAINS(complaint_about(system), "Counting handles Mark");
}

}  // namespace weir::test::handlers
