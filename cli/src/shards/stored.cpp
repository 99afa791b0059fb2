// The field lists here are a stored format. A change to one needs a new version, and a way from the old one.
#include "stored.hpp"

#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

namespace weir {
BOOST_DESCRIBE_STRUCT(Violation, (), (property, sentence))
BOOST_DESCRIBE_STRUCT(Omission, (), (name, reason))
BOOST_DESCRIBE_STRUCT(PropertyCount, (), (name, exercised))
BOOST_DESCRIBE_STRUCT(Gauge, (), (name, amount, per, most))
BOOST_DESCRIBE_STRUCT(Tally, (), (runs, unfinished_runs, events, digest, simulated, properties, faults, probes, gauges))
BOOST_DESCRIBE_STRUCT(Evidence, (),
                      (runs, unfinished_runs, vital_probes, named_properties, named_faults, own_faults, doubts))
BOOST_DESCRIBE_STRUCT(SeedFailure, (), (seed, violation, events))
BOOST_DESCRIBE_STRUCT(SeedCrash, (), (seed, what))
BOOST_DESCRIBE_STRUCT(FailureGroup, (), (smallest, faults, runs))
BOOST_DESCRIBE_STRUCT(Stretch, (), (tally, failure, groups, crash))

namespace cli {
BOOST_DESCRIBE_STRUCT(Scope::ListedProbe, (), (name, index))
BOOST_DESCRIBE_STRUCT(Scope::ListedFault, (), (name, is_allowed))
BOOST_DESCRIBE_STRUCT(Scope, (),
                      (protocol, subject, assumptions, named_properties, probes, faults, properties_left_out,
                       faults_left_out))
BOOST_DESCRIBE_STRUCT(Failure, (), (violation, steps, seed, file, group, remark, page))
BOOST_DESCRIBE_STRUCT(Report, (), (scope, verdict, why_inconclusive, tally, failures, crash))
BOOST_DESCRIBE_STRUCT(CampaignShard, (), (report, evidence, target, scenario_words, is_interrupted))
BOOST_DESCRIBE_STRUCT(Level, (), (label, settings))
BOOST_DESCRIBE_STRUCT(Axis, (), (name, levels))
BOOST_DESCRIBE_STRUCT(Grid, (), (axes, first_seed, seeds, baseline, survive, metrics))
BOOST_DESCRIBE_STRUCT(Breach, (), (violation, seed, steps, file, page, is_measured))
BOOST_DESCRIBE_STRUCT(CellResult, (),
                      (seeds, refusal, crash, is_stopped, digest, evidence, properties, measured_under, judged_under,
                       breach, samples))
BOOST_DESCRIBE_STRUCT(Sweep, (), (title, description, assumptions, grid, cells))

namespace {

template <class T>
using FieldsOf = boost::describe::describe_members<T, boost::describe::mod_public>;

/// A tally's names belong to the protocol, and last as long as the program. So must those that are read.
std::string_view lasting(std::string name) {
  static std::mutex mutex;
  static std::set<std::string> names;
  const std::scoped_lock lock(mutex);
  return *names.insert(std::move(name)).first;
}

template <class T>
Json written(const T& value) {
  Json json;
  if constexpr (boost::describe::has_describe_members<T>::value) {
    boost::mp11::mp_for_each<FieldsOf<T>>([&](auto field) { json[field.name] = written(value.*field.pointer); });
  } else if constexpr (std::is_same_v<T, Sourced>) {
    json = value.text;
  } else if constexpr (std::is_same_v<T, std::filesystem::path>) {
    json = value.string();
  } else if constexpr (std::is_same_v<T, std::chrono::milliseconds>) {
    json = value.count();
  } else if constexpr (std::is_scalar_v<T> || std::is_convertible_v<T, std::string_view>) {
    json = value;
  } else if constexpr (requires { value.has_value(); }) {
    json = value ? written(*value) : Json();
  } else if constexpr (requires { value.second; }) {
    json = Json::array({written(value.first), written(value.second)});
  } else {
    json = Json::array();
    std::ranges::for_each(value, [&](const auto& element) { json.push_back(written(element)); });
  }
  return json;
}

template <class T>
void read_into(T& value, const Json& json) {
  if constexpr (boost::describe::has_describe_members<T>::value) {
    boost::mp11::mp_for_each<FieldsOf<T>>([&](auto field) { read_into(value.*field.pointer, json.at(field.name)); });
  } else if constexpr (std::is_same_v<T, Sourced> || std::is_same_v<T, std::filesystem::path>) {
    value = T{json.get<std::string>()};
  } else if constexpr (std::is_same_v<T, std::chrono::milliseconds>) {
    value = T(json.get<std::int64_t>());
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    value = lasting(json.get<std::string>());
  } else if constexpr (std::is_scalar_v<T> || std::is_same_v<T, std::string>) {
    json.get_to(value);
  } else if constexpr (requires { value.has_value(); }) {
    json.is_null() ? value.reset() : read_into(value.emplace(typename T::value_type{}), json);
  } else if constexpr (requires { typename T::mapped_type; }) {
    for (const Json& entry : json.get_ref<const Json::array_t&>()) {
      read_into(value[entry.at(0).get<typename T::key_type>()], entry.at(1));
    }
  } else {
    for (const Json& element : json.get_ref<const Json::array_t&>()) {
      read_into(value.emplace_back(), element);
    }
  }
}

}  // namespace

template <class Results>
Json to_stored(const Results& results) {
  return written(results);
}

template <class Results>
Results from_stored(const Json& json) {
  Results results;
  read_into(results, json);
  return results;
}

template Json to_stored(const Stretch&);
template Json to_stored(const CampaignShard&);
template Json to_stored(const CellResults&);
template Json to_stored(const Sweep&);
template Stretch from_stored(const Json&);
template CampaignShard from_stored(const Json&);
template CellResults from_stored(const Json&);
template Sweep from_stored(const Json&);

}  // namespace cli
}  // namespace weir
