#include <fmt/format.h>
#include <fmt/ranges.h>

#include <boost/algorithm/string/replace.hpp>
#include <weir/formats/text.hpp>
#include <weir/story/wording.hpp>

#include "phrases.hpp"

namespace weir::tools {
namespace {

std::string remarks_text(const Particulars& particulars) {
  std::string text;
  for (const std::string& warning : particulars.warnings) {
    text += wrapped("Warning: " + warning);
  }
  for (const std::string& note : particulars.notes) {
    text += wrapped("Note: " + note);
  }
  return text;
}

std::string settings_table(const Particulars& particulars) {
  return particulars.settings.empty() ? "" : table_text({"setting", "value", "from"}, particulars.settings);
}

std::string indented(std::size_t depth, const std::string& paragraph) {
  const std::string margin(depth, ' ');
  return margin + boost::replace_all_copy(wrapped(paragraph), "\n ", "\n " + margin);
}

/// The cell of the mildest level from which this one has its mend.
const Guarantee& first_with_its_mend(const Audit& audit, const Guarantee& cell) {
  const Guarantee* const base = audit.base_of(cell);
  return base != nullptr && base->failure && mend_text(base->mend) == mend_text(cell.mend)
             ? first_with_its_mend(audit, *base)
             : cell;
}

std::string mend_lines(const Audit& audit, const Guarantee& cell) {
  std::vector<std::string> levels;
  for (const Guarantee& other : audit.guarantees) {
    if (other.failure && &first_with_its_mend(audit, other) == &cell) {
      levels.push_back(audit.levels[other.level].name);
    }
  }
  if (levels.empty()) {
    return "";
  }
  std::string text = indented(2, fmt::format("Under {}, {}.", listed(levels), mend_text(cell.mend)));
  for (const Edit& change : cell.mend.changes) {
    text += indented(4, edit_text(change));
  }
  return text + (cell.mend.changes.empty() ? "" : indented(4, cost_text(audit, cell.mend)));
}

/// Each reason once.
std::string undecided_text(const Audit& audit) {
  std::map<std::pair<std::size_t, std::string>, std::vector<std::string>> properties;
  for (const Guarantee& cell : audit.guarantees) {
    if (!cell.reason.empty() && (audit.base_of(cell) == nullptr || audit.base_of(cell)->reason != cell.reason)) {
      properties[{cell.level, cell.reason}].push_back(cell.property);
    }
  }
  std::string text;
  for (const auto& [cause, names] : properties) {
    text += "\n" + wrapped(fmt::format("{}, under {}: {}.", fmt::join(names, ", "), audit.levels[cause.first].name,
                                       cause.second));
  }
  return text;
}

std::string findings_text(const Audit& audit, const ReportStyle& style) {
  const std::vector<std::string> headings = grid_headings(audit);
  std::string text = "\n" + table_text({headings.begin(), headings.end()}, grid_rows(audit, cell_text));
  text += audit.imported.availability.empty() ? "" : "\n";
  for (const detail::Tolerance& tolerance : audit.imported.availability) {
    text += wrapped(fmt::format("Availability: {}, since {}.", tolerance_text(tolerance), tolerance.reason));
  }
  for (const Guarantee& cell : audit.guarantees) {
    const std::string& level = audit.levels[cell.level].name;
    const bool is_first = is_first_break(audit, cell);
    if (const std::optional<Failure>& failure = cell.failure; failure && !cell.is_inherited) {
      text +=
          is_first ? "\n" + wrapped(fmt::format("{}, under {}: {}", cell.property, level, failure->sentence())) : "";
      text += failure->file ? fmt::format("  Its story{}, of {}: {}\n", is_first ? "" : " under " + level + " alone",
                                          counted(failure->steps, "step"), replay_command(style, *failure->file))
                            : "";
    }
    text += cell.failure ? mend_lines(audit, cell) : "";
  }
  text += undecided_text(audit);
  text += audit.answers.empty() ? "" : fmt::format("\n{}\n", answers_preface);
  for (const Answer& answer : audit.answers) {
    text += wrapped(fmt::format("{} {}", answer.question, answer.sentence));
    for (const Failure& failure : answer.failures) {
      text += failure.file ? fmt::format("  {}\n", replay_command(style, *failure.file)) : "";
    }
  }
  return text;
}

}  // namespace

std::string audit_text(const AuditReport& report, const ReportStyle& style) {
  const Audit& first = report.audits.front();
  const bool has_several = report.audits.size() > 1;
  const Particulars common = common_to(report);
  const std::string subject = has_several ? "" : subject_text(first);
  std::string text =
      wrapped(fmt::format("Audit of {}{}{}", first.imported.system, subject.empty() ? "" : ": ", subject));
  text += fmt::format("\n{}  {}\n", settings_table(common), harmless_text(report));
  for (const std::string& key : style.is_verbose ? harmless_keys_of(report) : std::vector<std::string>{}) {
    text += fmt::format("    {}\n", key);
  }
  text += remarks_text(common).empty() ? "" : "\n" + remarks_text(common);
  for (std::size_t number = 1; const Audit& audit : report.audits) {
    if (has_several) {
      const Particulars own = without(particulars_of(audit), common);
      text += fmt::format("\n== {}. {}{}\n\n{}{}", number++, subject_text(audit),
                          audit.imported.system == first.imported.system ? "" : ": " + audit.imported.system,
                          settings_table(own), remarks_text(own));
    }
    text += findings_text(audit, style);
  }
  text += "\n";
  if (has_several) {
    text += table_text({">", "of", ">brokers to spare", "broken"}, overview_rows(report)) + "\n";
  }
  for (const std::vector<std::string>& sentences : {levels_sentences(first), assumptions_of(report)}) {
    std::ranges::for_each(sentences, [&](const std::string& sentence) { text += wrapped(sentence); });
  }
  return text;
}

}  // namespace weir::tools
