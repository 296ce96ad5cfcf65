#include <fmt/format.h>

#include <algorithm>

#include "palpate/core/error.h"
#include "palpate/core/text.h"
#include "palpate/io/echo_frames.h"
#include "palpate/io/echo_series.h"

// Picks the frames among a file's named arrays.
namespace palpate::io {
namespace {

std::string_view without_index(std::string_view name) { return name.substr(0, name.find('{')); }

/// Arrays that could be frames, with I and Q joined where they are stored apart.
Variables candidates_among(const Variables& variables) {
  Variables found;
  std::ranges::copy_if(variables, std::back_inserter(found), could_be_frames);
  if (found.size() != 2) return found;
  for (const auto& [real, imaginary] : {std::pair("i", "q"), {"idata", "qdata"}, {"real", "imag"}}) {
    const auto named = [&](std::string_view leaf) {
      return std::ranges::find(found, leaf, [](const StoredArray& array) {
        return lower_case(without_index(array.name.substr(array.name.rfind('.') + 1)));
      });
    };
    if (named(real) != found.end() && named(imaginary) != found.end())
      return {paired(*named(real), *named(imaginary))};
  }
  return found;
}

std::string listed(const Variables& arrays) {
  constexpr std::size_t most = 12;
  std::vector<std::string> names;
  for (const StoredArray& array : arrays) {
    if (names.size() <= most)
      names.push_back(names.size() < most ? array.name + " " + describe(array.written_shape()) : "and more");
  }
  return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
}

/// The array of this name, or else its cells.
Variables named_arrays(const Variables& candidates, std::string_view name) {
  if (const StoredArray* array = find_variable(candidates, name)) return {*array};
  Variables cells;
  for (const StoredArray& array : candidates) {
    if (same_variable(without_index(array.name), name)) cells.push_back(array);
  }
  return cells;
}

Variables chosen_arrays(const Variables& variables, const std::vector<std::string>& names) {
  const Variables candidates = candidates_among(variables);
  Variables chosen;
  for (const std::string& name : names) {
    const Variables arrays = named_arrays(candidates, name);
    if (arrays.empty())
      throw InputError("has no frames named '{}'; arrays that could be frames: {}", name, listed(candidates));
    chosen.insert(chosen.end(), arrays.begin(), arrays.end());
  }
  if (!names.empty()) return chosen;
  if (candidates.empty())
    throw InputError(
        "has no array of numbers with at least {} samples by {} lines; save the frames as rf[frame, sample, "
        "line]",
        fewest_samples, fewest_lines);
  if (chosen = named_arrays(candidates, "rf"); !chosen.empty()) return chosen;
  if (chosen = named_arrays(candidates, without_index(candidates[0].name));
      chosen.size() == candidates.size())
    return chosen;
  throw InputError(
      R"(several arrays could be the frames: {}; name one, or list them in order, in rf, as in variable = "{}")",
      listed(candidates), candidates[0].name);
}

/// A list that stands beside the frames, or at the top of the file.
std::vector<double> series(const Variables& variables, const StoredArray& frames, const std::string& name) {
  const StoredArray* array =
      find_variable(variables, frames.name.substr(0, frames.name.rfind('.') + 1) + name);
  if (array == nullptr) array = find_variable(variables, name);
  return array == nullptr ? std::vector<double>() : array->list();
}

}  // namespace

bool could_be_frames(const StoredArray& array) {
  Array::Shape shape = array.shape;
  std::ranges::sort(shape, std::greater());
  return shape.size() >= 2 && shape[0] >= fewest_samples && shape[1] >= fewest_lines && shape.back() > 0;
}

EchoFile variable_echoes(const Variables& variables, const EchoOptions& options) {
  const Variables arrays = chosen_arrays(variables, options.variables);
  std::vector<double> force = series(variables, arrays[0], "force"),
                      time = series(variables, arrays[0], "time");
  EchoSeries parts;
  for (const StoredArray& array : arrays) {
    const EchoFile part = unlabelled_echoes(array, options.axes, force.empty() ? time.size() : force.size());
    parts.add(part, part.load);
  }
  EchoFile file = parts.joined();
  file.force = std::move(force);
  // MATLAB users often call the time of each sample `time`.
  if (time.size() == file.count || time.size() != file.load(0).samples) file.time = std::move(time);
  return file;
}

}  // namespace palpate::io
