#pragma once

#include <unordered_map>
#include <unordered_set>

#include "json_records.hpp"

namespace weir::detail {

/// Turns JSON into facts, giving ids to names as they come. It holds numbers to what the monitors can index.
class FactReader final : FactFields {
 public:
  static constexpr std::int64_t max_logs = 100'000;
  static constexpr std::int64_t max_stages = 100;
  static constexpr std::uint16_t max_actors = 65'000;
  /// Summed over all streams, and likewise from the lowest to the highest position of each log.
  static constexpr std::uint64_t max_records = 20'000'000;

  FactReader(const JsonRecords& records, std::vector<FactCodec> codecs);

  Value read(const nlohmann::json& json);
  /// The names do not move as they grow, so a Judge can hold them from the start.
  [[nodiscard]] Names names() const { return names_; }
  /// The line on which the first of these records first appeared.
  [[nodiscard]] std::optional<std::uint64_t> first_line_of(const std::optional<Records>& records) const;
  /// A monitor's sentence, with each stream of the crowd under its own name.
  [[nodiscard]] std::string spelt_out(std::string sentence) const;

 private:
  /// An actor's id has 16 bits. Once half of the ids are taken, the streams of each further name belong to this one
  /// actor, and are told apart by their numbers.
  static constexpr ActorId crowd{max_actors};

  struct Span {
    std::uint64_t first = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t end = 0;
    std::uint64_t found = 0;
  };

  void number(const char* name, std::int64_t& value, std::int64_t least, std::int64_t most) override;
  void flag(const char* name, bool& value) override;
  void word(const char* name, std::size_t& index, std::span<const std::string_view> words) override;
  void actor(const char* name, ActorId& value) override;
  void stream(const char* name, StreamId& value) override;
  void records(const char* name, Records& value) override;
  bool has(const char* name, bool is_set) override;
  void unsupported(const char* name) override;

  const nlohmann::json* field(const char* name);
  const std::string& text_of(const nlohmann::json& value, const char* name) const;
  ActorId actor_named(const std::string& name);
  void refuse_other_keys(const nlohmann::json& json);
  void note_extent(ValueView fact);

  const JsonRecords* records_;
  std::vector<FactCodec> codecs_;
  const nlohmann::json* object_ = nullptr;
  std::vector<std::string_view> keys_;
  std::vector<std::string> names_;
  std::unordered_map<std::string, ActorId> actors_;
  std::unordered_map<std::string, StreamId> streams_;
  std::vector<std::string_view> crowd_streams_;  ///< By number.
  std::unordered_set<std::string> crowd_owners_;
  /// By stream: where its records first reached a new end, and on which line.
  std::map<StreamId, std::vector<std::pair<std::uint32_t, std::uint64_t>>> ends_;
  std::vector<Span> spans_;  ///< By log.
  std::uint64_t records_total_ = 0;
  std::uint64_t positions_total_ = 0;
};

}  // namespace weir::detail
