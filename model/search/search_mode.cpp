#include "search_mode.hpp"

#include "reduce/late_healing.hpp"
#include "reduce/symmetry.hpp"

namespace weir::detail {
namespace {

std::string why_not_pruned(const Layout& layout, const SearchMode& mode) {
  if (layout.bounds().late_links != unlimited) {
    return "while late links are bounded, which rules out some orders";
  }
  if (!layout.system().constraints().empty() || layout.owed()) {
    return "under constraints or claims of liveness, which can tell the orders of two steps apart";
  }
  return mode.mirrors.any() || mode.heals_late ? "beside another reduction, which leaves out the other order" : "";
}

}  // namespace

SearchMode choose_mode(const Layout& layout, const CheckOptions& options, Guesses refuted,
                       std::vector<std::string>& notes) {
  const auto applies = [&](const std::string& subject, const std::string& why_not) {
    notes.insert(notes.end(), why_not.empty() ? 0 : 1, subject + why_not);
    return why_not.empty();
  };
  SearchMode mode;
  mode.mirrors.of_actors =
      options.symmetry &&
      applies("symmetry does not apply: ",
              refuted.symmetry ? "a predicate tells the interchangeable actors apart" : why_not_symmetric(layout));
  if (options.reduction) {
    mode.mirrors.of_slots = layout.system().has_interchangeable_connections() && layout.bounds().connections > 1 &&
                            applies("connections are not numbered anew: ",
                                    refuted.slots ? "what some actor does depends on their slots" : "");
    applies("synced entries are not forgotten: ", refuted.unread_logs ? "some actor reads or truncates them" : "");
    mode.heals_late = layout.can_heal() && applies("healing is not put off: ", LateHealing::why_not(layout));
    mode.prunes = applies("commuting steps are not pruned ", why_not_pruned(layout, mode));
  }
  return mode;
}

}  // namespace weir::detail
