#include "components.hpp"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace weir::detail {

std::vector<std::uint32_t> strong_components(std::uint32_t vertices, std::span<const Arc> arcs) {
  const boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property, boost::no_property,
                                           std::uint32_t, std::size_t>
      graph(boost::edges_are_unsorted_multi_pass, arcs.begin(), arcs.end(), vertices);
  std::vector<std::uint32_t> components(vertices);
  boost::strong_components(graph,
                           boost::make_iterator_property_map(components.begin(), get(boost::vertex_index, graph)));
  return components;
}

}  // namespace weir::detail
