// What becomes of a message that keeps failing.
#include "properties/histories.hpp"

namespace weir::test::monitoring {

TEST_CASE("bounded-attempts counts the failures of each record") {
  const AttemptFailed first{record(0)};
  const AttemptFailed second{record(1)};
  CHECK(verdict(BoundedAttempts(1), {first, second, first, second}) == "holds");
  CHECK_CONTAINS(verdict(BoundedAttempts(1), {first, second, first, first}), "record 0 of stream client/0.0 3 times");
}

TEST_CASE("bounded-attempts judges a message that carries its count by that count") {
  const AttemptFailed last{record(0), 1};
  CHECK(verdict(BoundedAttempts(1), {last, last, last}) == "holds");
  CHECK_CONTAINS(verdict(BoundedAttempts(1), {AttemptFailed{record(0), 2}}), "allows 2 attempts");
}

TEST_CASE("a message that expires on its way to the dead-letter topic is missing there") {
  CHECK_CONTAINS(verdict(DeadLetter(2), {Rejected{record(0), 2}, Expired{record(0)}, RunFinished{}}), "lacks record 0");
}

}  // namespace weir::test::monitoring
