#include <weir/monitors/bounded_attempts.hpp>

#include "sentence.hpp"

namespace weir::monitors {

void BoundedAttempts::on(Judge& judge, const facts::AttemptFailed& fact) {
  judge.exercised();
  const std::uint32_t earlier = fact.carried ? *fact.carried : failures[fact.record.stream][fact.record.first]++;
  if (earlier > limit) {
    accuse(judge, "The application tried {} {} times, although its dead-letter policy allows {} attempts.", fact.record,
           earlier + 1, limit + 1);
  }
}

}  // namespace weir::monitors
