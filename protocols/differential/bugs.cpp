// Three public bugs of commit managers, a fourth that one of their reports warns of, and the traps that the post's
// design leaves open. None is known to have been in Airbridge's code.
#include "assembly.hpp"

namespace weir::differential {
namespace {

using Items = std::vector<Catalogue<Bugs>::Item>;

constexpr std::string_view post = "https://engineering.ab180.co/stories/kafka-event-ordering-at-scale";
constexpr std::string_view wolverine = "https://github.com/JasperFx/wolverine/issues/3161";

Assignments one_chain() {
  return {{"design", "chained"},
          {"brokers", "1"},
          {"num.partitions", "1"},
          {"servers", "1"},
          {"transactional.id", "unset"}};
}

Items commit_bugs() {
  return {
      {&Bugs::commit_across_gap,
       {"wolverine-3161",
        "at-least-once",
        "Each worker commits its own offset, past unfinished ones",
        wolverine,
        one_chain(),
        {{"crash", 1, {"server"}}},
        {{"install_percent", "0"}, {"parallel_users", "true"}, {"queue_records", "2"}}}},
      {&Bugs::seen_is_done,
       {"parallel-consumer-826",
        "at-least-once",
        "With no work registered, the commit takes the highest offset that was polled",
        "https://github.com/confluentinc/parallel-consumer/pull/827",
        one_chain(),
        {{"crash", 1, {"server"}}, {spot_termination.name, 0}}}},
      {&Bugs::stale_work_stays,
       {"parallel-consumer-909",
        progress_property,
        "A record that is registered after its revocation never runs, and shadows the one fetched again",
        "https://github.com/confluentinc/parallel-consumer/pull/909",
        one_chain(),
        {{spot_termination.name, 1}},
        {{"records", "1"}}}},
      {&Bugs::hole_is_unfinished,
       {"hole-stalls-commit", progress_property,
        "The commit waits for an offset that was a marker, and so is never delivered", wolverine,
        one_chain() + Assignments{{"transactional.id", "each"}}, common::no_fault()}},
  };
}

Items chain_bugs() {
  return {
      {&Bugs::poll_after_overflow,
       {"seam-skip", "chain-order", "Polling begins after the record that did not fit into the hand-off buffer", post,
        one_chain(), common::no_fault()}},
      {&Bugs::tail_is_never_released,
       {"starved-tail", progress_property,
        "The last events of a quiet partition wait for a safety distance that never comes", post,
        one_chain() + Assignments{{"safety.offsets", "1"}}, common::no_fault()}},
      {&Bugs::read_is_checkpoint,
       {"read-is-checkpoint", "chain-order",
        "A consumer is limited by what its predecessor has read, not by what it has finished", post, one_chain(),
        common::no_fault()}},
  };
}

}  // namespace

const Catalogue<Bugs>& catalogue() {
  static const Catalogue<Bugs> all{commit_bugs(), chain_bugs()};
  return all;
}

}  // namespace weir::differential
