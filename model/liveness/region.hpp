#pragma once

#include "search/memo.hpp"
#include "store/block.hpp"

namespace weir::detail {

/// A part of the graph of healed states that no cycle leaves and comes back to.
class Region {
 public:
  using Index = std::uint32_t;
  enum class EdgeKind : std::uint8_t { inner, leaves, cut_off };
  /// Any that is not inner points back to its source.
  struct Edge {
    const Leaf* step;
    Index target;
    Ordinal ordinal;
    EdgeKind kind;
  };

  /// `pending` is what it has yet to come to. Its edges follow.
  void add_vertex(ClaimSet pending) { vertices_.push_back({pending, edges_.size()}); }
  void add_edge(const Edge& edge) { edges_.push_back(edge); }

  [[nodiscard]] Index size() const { return static_cast<Index>(vertices_.size()); }
  [[nodiscard]] ClaimSet pending(Index index) const { return vertices_[index].pending; }
  [[nodiscard]] std::span<const Edge> edges(Index index) const {
    const std::size_t end = index + 1 < size() ? vertices_[index + 1].first_edge : edges_.size();
    return std::span(edges_).first(end).subspan(vertices_[index].first_edge);
  }

 private:
  struct Vertex {
    ClaimSet pending;
    std::size_t first_edge;
  };

  std::vector<Vertex> vertices_;
  std::vector<Edge> edges_;
};

/// What can keep one claim pending in a region.
struct Stagnation {
  std::vector<Region::Index> on_fair_loops;  ///< Of loops that starve no task (weak fairness).
  bool has_dead_end = false;                 ///< Some state has no way out of the region, nor to what it waits for.
};
Stagnation stagnation_in(const Region& region, ClaimSet claim);

/// The steps of such a loop through one of its states.
std::vector<Ordinal> fair_loop(const Region& region, ClaimSet claim, Region::Index entry);

}  // namespace weir::detail
