// The verdict on a history as text, as JSON and as JUnit.
#pragma once

#include <weir/formats/json.hpp>
#include <weir/formats/junit.hpp>
#include <weir/verify/history.hpp>

namespace weir::tools {

std::string judgement_text(const detail::Judgement& judgement, const std::string& file);
Json judgement_json(const detail::Judgement& judgement, const std::string& file);
std::vector<TestCase> test_cases_of(const detail::Judgement& judgement);

}  // namespace weir::tools
