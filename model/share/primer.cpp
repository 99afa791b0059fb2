#include "primer.hpp"

namespace weir::detail {

std::vector<Primer::NewValues> values_since(std::span<const Id> first, const Interner& interner) {
  std::vector<Primer::NewValues> values(first.size());
  for (Cell cell = 0; cell < first.size(); ++cell) {
    values[cell].first = first[cell];
    for (Id id = first[cell]; id < interner.count(cell); ++id) {
      values[cell].fingerprints.push_back(interner.fingerprint(cell, id));
    }
  }
  return values;
}

void Dialects::hear(const Primer& primer) {
  Translation& translation = translations_[primer.speaker];
  translation.resize(primer.values.size());
  for (Cell cell = 0; cell < primer.values.size(); ++cell) {
    std::vector<Id>& ids = translation[cell];
    const auto& [first, fingerprints] = primer.values[cell];
    while (ids.size() < first + fingerprints.size()) {
      unknown_.push_back({primer.speaker, cell, static_cast<Id>(ids.size()), fingerprints[ids.size() - first]});
      ids.push_back(BlockReader::untranslated);
    }
  }
}

void Dialects::catch_up() {
  std::erase_if(unknown_, [&](const Unknown& value) {
    const std::optional<Id> id = interner_->find(value.cell, value.fingerprint);
    translations_[value.speaker][value.cell][value.id] = id.value_or(BlockReader::untranslated);
    return id.has_value();
  });
}

}  // namespace weir::detail
