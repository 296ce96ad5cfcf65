#include "palpate/jobs/options.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <ranges>

#include "palpate/core/error.h"
#include "palpate/core/text.h"
#include "palpate/core/units.h"

namespace palpate::jobs {
namespace {

using Kind = Option::Kind;

double parse_number(const Option& option, const std::string& word) {
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(value)) {
    throw InputError("{} needs a number, with a decimal point and no unit, not '{}'", option.spelling(),
                     word);
  }
  if (option.kind == Kind::integer &&
      (value != std::floor(value) || value < 0 || value > std::numeric_limits<int>::max())) {
    throw InputError("{} needs a whole number from 0 up, not '{}'", option.spelling(), word);
  }
  return value;
}

std::vector<std::string> split_at_commas(const std::vector<std::string>& words) {
  std::vector<std::string> parts;
  for (const std::string& word : words) {
    for (const auto part : std::views::split(word, ','))
      parts.emplace_back(trimmed({part.begin(), part.end()}));
  }
  return parts;
}

}  // namespace

std::vector<Option> grouped(const std::string& group, std::vector<Option> options) {
  for (Option& option : options) option.group = group;
  return options;
}

std::string Option::spelling() const {
  std::string word = name;
  for (char& letter : word) letter = positional ? std::toupper(letter) : letter == '_' ? '-' : letter;
  return positional ? word : "--" + word;
}

Settings::Entry Settings::resolve(const Option& option, const std::vector<std::string>& words) {
  Entry entry{.option = option, .words = words, .given = !words.empty()};
  if (words.empty() && option.required) throw InputError("{} is required", option.spelling());
  if (words.empty() && !option.fallback.empty()) entry.words = {option.fallback};
  if (words.size() > 1 && !option.is_list()) throw InputError("{} takes one value", option.spelling());
  if (option.kind == Kind::numbers || option.kind == Kind::texts) entry.words = split_at_commas(entry.words);
  for (const std::string& word : entry.words) {
    if (!option.choices.empty() && std::ranges::count(option.choices, word) == 0) {
      throw InputError("{} cannot be '{}'; {}", option.spelling(), word, suggestion(word, option.choices));
    }
    if (option.kind == Kind::integer || option.kind == Kind::number || option.kind == Kind::numbers) {
      entry.numbers.push_back(parse_number(option, word));
    }
  }
  return entry;
}

Settings::Settings(const std::vector<Option>& options, const Words& given) {
  std::vector<std::string> names;
  names.reserve(options.size());
  for (const Option& option : options) names.push_back(option.name);
  for (const auto& [name, words] : given) {
    if (std::ranges::count(names, name) == 0) {
      throw InputError("unknown option '{}'; {}", name, suggestion(name, names));
    }
  }
  for (const Option& option : options) {
    const auto found = given.find(option.name);
    entries_[option.name] =
        resolve(option, found == given.end() ? std::vector<std::string>() : found->second);
  }
}

bool Settings::flag(const std::string& name) const { return text(name) == "true"; }

double Settings::number(const std::string& name) const {
  return numbers(name).empty() ? missing : numbers(name)[0];
}

double Settings::positive(const std::string& name) const {
  if (number(name) <= 0)
    throw InputError("{} must be above zero, not {}", entries_.at(name).option.spelling(), number(name));
  return number(name);
}

std::string Settings::text(const std::string& name) const {
  return texts(name).empty() ? "" : texts(name)[0];
}

std::vector<io::Path> Settings::paths(const std::string& name) const {
  return {texts(name).begin(), texts(name).end()};
}

Settings Settings::with(const Words& changes) const {
  Settings changed = *this;
  for (const auto& [name, words] : changes)
    changed.entries_.at(name) = resolve(entries_.at(name).option, words);
  return changed;
}

Json Settings::to_json() const {
  Json values = Json::object();
  for (const auto& [name, entry] : entries_) {
    const Kind kind = entry.option.kind;
    Json list = entry.numbers.empty() ? Json(entry.words) : Json(entry.numbers);
    if (kind == Kind::path || kind == Kind::paths) {
      for (Json& word : list)
        word = std::filesystem::absolute(word.get<std::string>()).lexically_normal().string();
    }
    if (kind == Kind::flag) {
      values[name] = flag(name);
    } else if (list.empty()) {
      values[name] = nullptr;
    } else if (kind == Kind::integer) {
      values[name] = integer(name);
    } else {
      values[name] = entry.option.is_list() ? list : list[0];
    }
  }
  return values;
}

Settings::Words Settings::words_from(const Json& values) {
  Words words;
  for (const auto& [name, value] : values.items()) {
    // A single value iterates as a list of one, and null as an empty list.
    for (const Json& item : value)
      words[name].push_back(item.is_string() ? item.get<std::string>() : item.dump());
  }
  return words;
}

}  // namespace palpate::jobs
