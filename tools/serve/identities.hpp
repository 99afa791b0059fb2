#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <set>
#include <weir/detail/wire.hpp>

#include "row_file.hpp"
#include "token_finder.hpp"

namespace weir::tools {

/// Tells which record a row is: by its tokens, else by its id field, else by its bytes.
class Identities {
 public:
  struct Options {
    TokenFinder tokens;
    std::uint32_t real_producers = 0;
    bool has_tokens_only_in_topic = false;
    std::string topic;
    std::string id_field;
    bool keeps_whole_rows = false;
  };

  Identities(Options options, const std::filesystem::path& folder)
      : options_(std::move(options)), rows_(folder / "rows"), has_arrived_(options_.tokens.producers().size()) {}

  void on_table_opened(std::string_view table) { is_topic_used_ = is_topic_used_ || table == options_.topic; }
  /// As `WireHost::add_row`.
  std::uint32_t add(std::string_view table, std::string_view value, std::string_view envelope, Records& next_new,
                    std::vector<Records>& originals);

  [[nodiscard]] RowFile& rows() { return rows_; }
  /// Its id, or how it begins. Empty for one that has a token, which says it all.
  std::string label_of(const Records& record);
  /// The table that the tokens went to, if it is not the one that Weir named.
  [[nodiscard]] std::string other_table() const;
  /// Why no verdict on these rows can be trusted; empty if one can.
  [[nodiscard]] std::string doubt() const;
  /// Whether the only doubt is that a producer has stored nothing at all, in any topic.
  [[nodiscard]] bool is_a_producer_missing() const {
    return options_.has_tokens_only_in_topic && of_producers_without_ + without_id_ == 0 && !doubt().empty();
  }

 private:
  using Hash = std::pair<std::uint64_t, std::uint64_t>;
  struct Known {
    Hash hash;
    StreamId stream;
    std::uint32_t number = 0;
    std::uint32_t row = 0;
  };

  bool add_tokens(std::string_view text, std::vector<Records>& originals);
  const Known& known_as(const Hash& hash, Records& next_new);
  [[nodiscard]] std::string doubt_of_tokens() const;
  [[nodiscard]] std::optional<std::string> id_of(std::string_view json) const;

  Options options_;
  RowFile rows_;
  std::vector<bool> has_arrived_;  ///< By producer: any of its tokens.
  std::deque<Known> known_;
  /// By the first free key from a part of the hash on. Whole entries here would miss the cache at twice the cost.
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> places_;
  bool is_topic_used_ = false;
  std::set<std::string, std::less<>> tables_with_tokens_;
  std::uint64_t of_producers_without_ = 0;
  std::uint64_t without_id_ = 0;
};

}  // namespace weir::tools
