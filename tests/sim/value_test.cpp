#include <map>
#include <set>
#include <weir/errors.hpp>
#include <weir/value.hpp>

#include "support/test.hpp"

namespace weir::test::values {

BOOST_DEFINE_ENUM_CLASS(Colour, red, green)

struct Mixed {
  std::vector<std::vector<int>> rows;
  std::optional<int> maybe;
  std::variant<int, std::string> either;
  bool operator==(const Mixed&) const = default;
};
BOOST_DESCRIBE_STRUCT(Mixed, (), (rows, maybe, either))

struct Roster {
  ActorId leader;
  std::map<ActorId, Colour> colours;
  std::set<ConnectionId> connections;
  Duration wait{};
};
BOOST_DESCRIBE_STRUCT(Roster, (), (leader, colours, connections, wait))

Mixed any_mixed() {
  const auto row = rc::gen::resize(2, rc::gen::container<std::vector<int>>(any_below(2)));
  Mixed mixed{*rc::gen::resize(2, rc::gen::container<std::vector<std::vector<int>>>(row)), {}, {}};
  if (*any_below(2) == 1) {
    mixed.maybe = *any_below(2);
  }
  if (*any_below(2) == 1) {
    mixed.either = std::string(static_cast<std::size_t>(*any_below(2)), '\0');
  }
  return mixed;
}

TEST_CASE("values compare and hash as equal exactly when they are") {
  for_all(2000, [] {
    const Mixed left = any_mixed();
    const Mixed right = any_mixed();
    RC_ASSERT((Value(left) == Value(right)) == (left == right));
    RC_ASSERT((Value(left).view().digest() == Value(right).view().digest()) == (left == right));
  });
}

// The checker breaks ties between counterexamples by fingerprints, which have this name in them.
TEST_CASE("a type of the engine's own is spelt in full as every compiler spells it") {
  CHECK(detail::full_name<detail::Disk>() == "weir::detail::Disk");
}

TEST_CASE("a copy of a value is its own") {
  const Value original = Mixed{{{1}}, 2, 3};
  Value copy = original;
  copy.as<Mixed>().rows.clear();
  CHECK(original.as<Mixed>().rows.size() == 1);
  CHECK_CONTAINS(error_of<ModelError>([&] { return original.as<Roster>(); }), "Roster, but it is Mixed");
}

TEST_CASE("actors are renamed wherever they stand and are described by name") {
  const ActorId ann{0};
  const ActorId ben{1};
  Value roster =
      Roster{ann, {{ann, Colour::red}, {ben, Colour::green}}, {{ann, ben, 2}}, std::chrono::microseconds(1500)};
  roster.rename({std::array{ben, ann}});
  CHECK(roster.describe(std::vector<std::string>{"ann", "ben"}).line() ==
        "Roster{leader: ben, colours: [ann: green, ben: red], connections: [ben>ann:2], wait: 1.5 ms}");
}

}  // namespace weir::test::values
