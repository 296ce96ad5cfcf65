// libFuzzer's entry point.
#include <cstdint>

#include "palpate/core/error.h"
#include "targets.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const palpate::fuzz::Target target = palpate::fuzz::chosen_target();
  try {
    target({reinterpret_cast<const char*>(data), size});
  } catch (const palpate::InputError&) {
    return 0;
  }
  return 0;
}
