#pragma once

#include <weir/detail/experiment.hpp>

namespace weir::tools {

/// What a report says of its experiment, as plain data, so that shards are merged without their protocol.
struct Scope {
  struct ListedProbe {
    std::string name;
    std::uint32_t index = 0;
  };
  struct ListedFault {
    std::string name;
    bool is_allowed = false;
  };

  std::string protocol;
  std::string subject;  ///< The protocol, and the bug if there is one.
  std::string assumptions;
  std::vector<std::string> named_properties;
  std::vector<ListedProbe> probes;
  std::vector<ListedFault> faults;
  std::vector<Omission> properties_left_out;
  std::vector<Omission> faults_left_out;

  static Scope of(const Experiment& experiment);
};

}  // namespace weir::tools
