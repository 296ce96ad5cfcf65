#pragma once

#include <map>
#include <string>
#include <vector>

#include "palpate/core/json.h"
#include "palpate/io/files.h"

namespace palpate::jobs {

/// One row of a job's table of options, which drives the command line, Python and run.json.
struct Option {
  enum class Kind { flag, integer, number, numbers, text, texts, path, paths };

  /// As in Python and run.json: "gauge_length" is --gauge-length on the command line.
  std::string name;
  Kind kind;
  /// One sentence, with the unit.
  std::string help;
  /// The default, as it would be typed; empty for none.
  std::string fallback;
  std::vector<std::string> choices;
  bool required = false;
  bool positional = false;
  /// The heading under which help lists it, if several commands share it.
  std::string group;

  bool is_list() const { return kind == Kind::numbers || kind == Kind::texts || kind == Kind::paths; }
  /// "--gauge-length", or "PATHS" for a positional one.
  std::string spelling() const;
};

/// The options, under that heading.
std::vector<Option> grouped(const std::string& group, std::vector<Option> options);

/// A job's options with their values, checked and with defaults filled in.
class Settings {
 public:
  /// Option name to the words given for it; a flag that is on has the one word "true". Commas also separate
  /// the numbers or texts of a list.
  using Words = std::map<std::string, std::vector<std::string>>;

  Settings(const std::vector<Option>& options, const Words& given);

  /// Whether the user gave the option, rather than leaving it at its default.
  bool given(const std::string& name) const { return entries_.at(name).given; }
  bool flag(const std::string& name) const;
  /// `missing` (NaN) if it has no value.
  double number(const std::string& name) const;
  /// The same, but throws InputError unless it is above zero.
  double positive(const std::string& name) const;
  int integer(const std::string& name) const { return static_cast<int>(numbers(name).at(0)); }
  const std::vector<double>& numbers(const std::string& name) const { return entries_.at(name).numbers; }
  /// Empty if it has no value.
  std::string text(const std::string& name) const;
  const std::vector<std::string>& texts(const std::string& name) const { return entries_.at(name).words; }
  io::Path path(const std::string& name) const { return text(name); }
  std::vector<io::Path> paths(const std::string& name) const;

  /// The same, with the words of some options replaced.
  Settings with(const Words& changes) const;

  /// Every option's value, null where it has none; paths are absolute.
  Json to_json() const;
  /// The reverse of to_json.
  static Words words_from(const Json& values);

 private:
  struct Entry {
    Option option;
    std::vector<std::string> words;
    std::vector<double> numbers;
    bool given = false;
  };
  static Entry resolve(const Option& option, const std::vector<std::string>& words);

  std::map<std::string, Entry> entries_;
};

}  // namespace palpate::jobs
