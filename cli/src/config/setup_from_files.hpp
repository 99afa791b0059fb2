#pragma once

#include <weir/detail/importer.hpp>

#include "arguments.hpp"
#include "console.hpp"

namespace weir::cli {

/// The system that the `--config` files describe.
class RealSetup {
 public:
  /// The settings of `base` win over the files. Throws InputError.
  RealSetup(const Protocol& protocol, Scenario base, const Arguments& arguments);

  [[nodiscard]] const detail::Importer& importer() const { return *protocol_->importer; }
  [[nodiscard]] const detail::Imported& imported() const { return imported_; }
  [[nodiscard]] Scenario scenario() const;
  /// The same files under further overrides. Throws InputError if the real system would refuse them.
  [[nodiscard]] RealSetup with(const std::map<std::string, Sourced>& overrides) const;
  [[nodiscard]] RealSetup with_every_fix() const;
  void tell(const Console& console) const;

 private:
  const Protocol* protocol_;
  Scenario base_;
  detail::ImportRequest request_;
  detail::Imported imported_;
};

}  // namespace weir::cli
