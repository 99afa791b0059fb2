#include <weir/formats/flags.hpp>
#include <weir/formats/quantities.hpp>

namespace weir::tools {

Flags joined(std::initializer_list<Flags> groups) {
  Flags all;
  for (const Flags& group : groups) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

Flag switch_flag(std::string_view name, std::string_view help, bool& is_given) {
  return {name, {}, help, [&is_given](const Sourced& /*text*/) { is_given = true; }, Flag::Form::alone};
}

Flag word_flag(std::string_view name, std::string_view help, std::string& word) {
  return {name, {}, help, into(word), Flag::Form::word};
}

Flag::Take into(std::string& text) {
  return [&text](const Sourced& given) { text = given.text; };
}

Flag::Take into(std::optional<std::filesystem::path>& file) {
  return [&file](const Sourced& given) { file = given.text; };
}

Flag::Take into(std::vector<Sourced>& list) {
  return [&list](const Sourced& given) { std::ranges::move(split_list(given), std::back_inserter(list)); };
}

Flag::Take into(std::optional<std::vector<Sourced>>& list) {
  return [&list](const Sourced& given) { into(list ? *list : list.emplace())(given); };
}

Flag recorded_in(std::vector<std::string>& words, Flag flag) {
  flag.take = [&words, plain = flag](const Sourced& given) {
    plain.take(given);
    words.emplace_back(plain.name);
    if (plain.form == Flag::Form::with_value) {
      words.push_back(given.text);
    }
  };
  return flag;
}

}  // namespace weir::tools
