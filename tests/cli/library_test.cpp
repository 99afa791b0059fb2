// The matchers, the generators, opaque actors, and what a CI job relies on.
#include <mutex>
#include <weir/generators.hpp>
#include <weir/matchers.hpp>
#include <weir/zerobus/protocol.hpp>

#include "cli/shell.hpp"

namespace weir::test::library {

TEST_CASE_METHOD(Shell, "a matcher that fails tells the story and how to replay it", "[long]") {
  const Trial buggy(zerobus::protocol(), "--bug ack-before-sync --set records=1");
  for (const auto& matcher : {holds_for(100), holds_exhaustively()}) {
    REQUIRE_FALSE(matcher.match(buggy));
    const std::string message = matcher.describe();
    CHECK_CONTAINS(message, "takes an ack");
    CHECK_CONTAINS(message, "weir replay \\\n  weir-out/");
    CHECK(weir("replay", {message.substr(message.rfind(' ') + 1)}).status == 1);
  }
  CHECK_THAT(buggy, violates("cumulative-ack"));
  CHECK_THAT(buggy.with("--fixed"), !violates("cumulative-ack", 20));
  CHECK_THAT(buggy.with("--property cumulative-ack"), !violates("no-loss", 100));
}

TEST_CASE_METHOD(Shell, "a trial can explore, and keep a corpus") {
  const auto matcher = holds_for(200);
  REQUIRE_FALSE(matcher.match(Trial(zerobus::protocol(), "--corpus corpus --bug ack-before-sync --set records=1")));
  CHECK_CONTAINS(matcher.describe(), "-explored-");
  CHECK_FALSE(std::filesystem::is_empty("corpus"));
}

TEST_CASE("a search that shows nothing matches nothing") {
  const Trial empty(zerobus::protocol(), "--set records=0");
  const auto matcher = holds_for(3);
  CHECK_FALSE(matcher.match(empty));
  CHECK_CONTAINS(matcher.describe(), "never happened");
  CHECK_CONTAINS(error_of<InputError>([&] { return empty.with("--set recods=1").run(1); }), "the nearest is 'records'");
}

TEST_CASE("generated trials shrink to what matters") {
  rc::detail::TestParams params;
  params.seed = 1;
  std::string smallest;
  const auto result = rc::detail::checkTestable(
      [&] {
        std::ostringstream text;
        text << *gen::fault_plan(*gen::settings(*gen::workload(Trial(zerobus::protocol()))));
        if (contains(text.str(), "power-loss")) {
          smallest = text.str();
          RC_FAIL();
        }
      },
      rc::detail::TestMetadata{}, params);
  REQUIRE(result.is<rc::detail::FailureResult>());
  CAPTURE(smallest);
  CHECK(std::ranges::count(smallest, ';') == 1);
}

struct Tick {};

class Counter {
 public:
  using Inputs = weir::Inputs<Tick>;

  void on(Context& ctx, const Start& /*start*/) {
    if (*count_ != 0) {
      throw std::logic_error("a restart kept the old object");
    }
    on(ctx, Tick{});
  }
  void on(Context& ctx, const Tick& tick) {
    const std::scoped_lock lock(mutex_);
    ++*count_ < 20 ? ctx.after(Duration{1000}, tick) : ctx.finish();
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<int> count_ = std::make_unique<int>();
};

TEST_CASE("an opaque actor is made anew at each start and the checker refuses it") {
  const Protocol counting{.name = "counting", .faults = {"crash"}, .build = [](const Setup&) {
                            System system;
                            system.add("counter", opaque([] { return std::make_unique<Counter>(); }),
                                       {.awaited = true});
                            system.promise_progress();
                            return system;
                          }};
  CHECK_THAT(Trial(counting), holds_for(50));
  CHECK_CONTAINS(error_of<InputError>([&] { return Trial(counting).check(); }), "counter is opaque");
}

TEST_CASE_METHOD(Shell, "a commit hash is a seed and its short form is the same") {
  const auto first_seed = [](const std::string& seed) {
    return weir("run two-phase --seeds 1 --json --seed " + seed).json().at("first_seed");
  };
  CHECK(first_seed("29de9bd") == first_seed("29DE9BD0123456789abcdef0123456789abcdef0"));
  CHECK(first_seed("29de9bd") != first_seed("29de9be"));
  CHECK(first_seed("1234567") == 1234567);
  CHECK_CONTAINS(refusal("run zerobus --seed main"), "commit hash");
}

TEST_CASE_METHOD(Shell, "JUnit has a case for each property and never shows a doubt as a pass") {
  CHECK(weir("run zerobus --seeds 10 --junit pass.xml").status == 0);
  CHECK_CONTAINS(contents("pass.xml"), R"(tests="7" failures="0" errors="0")");
  CHECK(weir("run zerobus --bug ack-before-sync --junit fail.xml --out", {"<&>"}).status == 1);
  CHECK_CONTAINS(contents("fail.xml"), "<failure message=\"The client accepted an ack");
  CHECK_CONTAINS(contents("fail.xml"), "weir replay &#39;&#60;&#38;&#62;/zerobus");
  CHECK(weir("check zerobus --set records=0 --junit doubt.xml").status == 3);
  CHECK_CONTAINS(contents("doubt.xml"), R"(errors="1")");
  CHECK(weir("replay --junit folder.xml", {"<&>"}).status == 1);
  CHECK_CONTAINS(contents("folder.xml"), R"(tests="1" failures="1")");
  CHECK(weir("run zerobus --seeds 10 --junit pass.xml/under").status == 2);
}

}  // namespace weir::test::library
