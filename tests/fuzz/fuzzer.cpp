// libFuzzer's entry points.
// NOLINTBEGIN(readability-identifier-naming)
#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <string>

#include "palpate/core/error.h"
#include "targets.h"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

/// A change of bytes seldom leaves text valid, so one mutation in four puts an extreme in place of a number.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                               unsigned seed) {
  constexpr std::array extremes{"0",      "1",    "2",   "3",          "-1",         "0.5",
                                "-0.999", "1e-9", "1e9", "1e30",       "1e308",      "-1e308",
                                "1e-320", "nan",  "inf", "2147483647", "4294967296", "18446744073709551615"};
  std::minstd_rand random(seed);
  std::string text(reinterpret_cast<const char*>(data), size);
  std::size_t start = text.find_first_of("0123456789", random() % (size + 1));
  if (random() % 4 != 0 || start == std::string::npos) return LLVMFuzzerMutate(data, size, most);
  start = text.find_last_not_of("0123456789.-", start) + 1;
  text.replace(start, text.find_first_not_of("0123456789.-e", start) - start,
               extremes[random() % extremes.size()]);
  text.resize(std::min(text.size(), most));
  std::ranges::copy(text, data);
  return text.size();
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const palpate::fuzz::Target target = palpate::fuzz::chosen_target();
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const palpate::InputError&) {
    return 0;
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
