// A state is a row of ids, and ids mean something only to the process that gave them. Another rank, or a process that
// goes on from a checkpoint, cannot be sent the values, since a user's types have no decoder. So it makes them itself.
#pragma once

#include "store/frontier.hpp"
#include "store/interner.hpp"

namespace weir::detail {

/// What a process has met since its last primer.
struct Primer {
  struct NewValues {
    Id first = 0;
    std::vector<Fingerprint> fingerprints;
  };

  Speaker speaker = 0;
  std::vector<NewValues> values;  ///< By cell.
  /// The states whose steps had something new. Whoever takes those steps too has all the values, and the same memo.
  std::vector<Block> lessons;
};

/// For each cell, the values from id `first[cell]` on.
std::vector<Primer::NewValues> values_since(std::span<const Id> first, const Interner& interner);

/// The ids of other processes.
class Dialects {
 public:
  explicit Dialects(const Interner& interner) : interner_(&interner) {}

  void hear(const Primer& primer);
  /// Translates the values that this process has made since.
  void catch_up();
  [[nodiscard]] const Translation& of(Speaker speaker) const { return translations_.at(speaker); }

 private:
  struct Unknown {
    Speaker speaker;
    Cell cell;
    Id id;
    Fingerprint fingerprint;
  };

  const Interner* interner_;
  std::map<Speaker, Translation> translations_;
  std::vector<Unknown> unknown_;
};

}  // namespace weir::detail
