// Cycles among operations that depend on each other: G0 and G1c, and their kinds that need the order in real time.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>
#include <set>

#include "jepsen.hpp"

namespace weir::detail::jepsen {
namespace {

using Dependency = std::pair<OperationIndex, OperationIndex>;
using Dependencies = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                        boost::no_property, OperationIndex, std::size_t>;

std::vector<OperationIndex> components_of(const Dependencies& graph) {
  std::vector<OperationIndex> component(num_vertices(graph));
  boost::strong_components(graph,
                           boost::make_iterator_property_map(component.begin(), get(boost::vertex_index, graph)));
  return component;
}

/// For each strong component in which one of `telling` lies, and none of `explained`, that dependency.
std::vector<Dependency> within_cycles(const Dependencies& graph, std::span<const Dependency> telling,
                                      std::span<const Dependency> explained) {
  const std::vector<OperationIndex> component = components_of(graph);
  std::set<OperationIndex> reported;
  for (const Dependency& arc : explained) {
    reported.insert(component[arc.first]);
  }
  std::vector<Dependency> found;
  std::ranges::copy_if(telling, std::back_inserter(found), [&](const Dependency& arc) {
    return component[arc.first] == component[arc.second] && reported.insert(component[arc.first]).second;
  });
  return found;
}

/// An :ok operation comes before all that begin after it. So that this takes few arcs, they go through a chain of
/// moments: with n operations, the vertex n + i is the moment at which the i-th completed.
void add_real_time(const std::vector<Operation>& operations, std::vector<Dependency>& arcs) {
  const auto count = static_cast<OperationIndex>(operations.size());
  for (OperationIndex index = 0; index < count; ++index) {
    const Operation& operation = operations[index];
    if (index > 0) {
      arcs.emplace_back(count + index - 1, count + index);
    }
    if (operation.outcome == Outcome::ok) {
      arcs.emplace_back(index, count + index);
    }
    if (operation.began_after != none) {
      arcs.emplace_back(count + operation.began_after, index);
    }
  }
}

/// A shortest cycle through the dependency.
std::vector<OperationIndex> cycle_through(const Dependencies& graph, const Dependency& arc) {
  std::vector<OperationIndex> before(num_vertices(graph), none);
  std::vector<boost::default_color_type> colours(num_vertices(graph));
  boost::breadth_first_search(
      graph, arc.second,
      boost::visitor(boost::make_bfs_visitor(boost::record_predecessors(before.data(), boost::on_tree_edge{})))
          .color_map(colours.data()));
  std::vector<OperationIndex> cycle;
  for (OperationIndex at = arc.first; at != none; at = before[at]) {
    cycle.push_back(at);
  }
  std::ranges::reverse(cycle);
  return cycle;
}

}  // namespace

void Analysis::find_cycles() {
  const std::vector<Operation>& operations = history_->operations;
  const auto count = static_cast<OperationIndex>(operations.size());
  std::vector<Dependency> arcs;
  const auto add = [&](ValueIndex earlier, OperationIndex to) {
    const OperationIndex from = history_->messages[earlier].writer;
    if (from != none && to != none && from != to && (arcs.empty() || arcs.back() != Dependency{from, to})) {
      arcs.emplace_back(from, to);
    }
  };
  const auto report_cycles = [&](const std::string& anomaly, std::size_t first_telling, std::string_view how) {
    const std::size_t plain = arcs.size();
    std::vector<Dependency> found;
    for (const bool in_real_time : {false, true}) {
      if (in_real_time) {
        add_real_time(operations, arcs);
      }
      const Dependencies graph(boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(),
                               in_real_time ? 2 * count : count);
      found = within_cycles(graph, std::span(arcs).first(plain).subspan(first_telling), found);
      for (std::size_t kept = 0; const Dependency& arc : found) {
        std::vector<OperationIndex> cycle =
            kept++ < findings_kept_of_a_kind ? cycle_through(graph, arc) : std::vector<OperationIndex>{};
        std::erase_if(cycle, [&](OperationIndex vertex) { return vertex >= count; });
        report(anomaly + (in_real_time ? "-realtime" : ""), cycle, [&] {
          std::vector<std::uint64_t> lines;
          std::ranges::transform(cycle, std::back_inserter(lines),
                                 [&](OperationIndex index) { return operations[index].line; });
          return fmt::format("In the cycle of lines {}, each operation {}{}.", fmt::join(lines, ", "), how,
                             in_real_time ? ", or began after that one had ended" : "");
        });
      }
    }
    arcs.resize(plain);
  };

  for (std::size_t index = 1; has_ww_deps_ && index < order_.size(); ++index) {
    const Message& message = history_->messages[order_[index]];
    if (message.index == index && history_->messages[order_[index - 1]].key == message.key) {
      add(order_[index - 1], message.writer);
    }
  }
  if (has_ww_deps_) {
    report_cycles("G0", 0, "wrote just after the one before it");
  }
  const std::size_t first_read = arcs.size();
  for (OperationIndex index = 0; index < count; ++index) {
    for (const Access& access : history_->accesses_of(operations[index])) {
      add(access.value, access.is_send ? none : index);
    }
  }
  report_cycles("G1c", first_read,
                has_ww_deps_ ? "polled a send of the one before it, or wrote just after it"
                             : "polled a send of the one before it");
}

}  // namespace weir::detail::jepsen
