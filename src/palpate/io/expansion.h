#pragma once

#include <cstddef>

#include "palpate/core/error.h"

namespace palpate::io {

/// For a packed file that is unpacked in memory. Measurements pack by far less than this allows, and a file
/// that is made to exhaust the memory by ten times more.
inline void check_expansion(std::size_t file_size, std::size_t unpacked) {
  constexpr std::size_t always_allowed = 64 << 20, most_times = 100;
  if (unpacked <= always_allowed + most_times * file_size) return;
  throw InputError(
      "the file's {} bytes unpack to more than the limit of {} times as many; if it is not damaged, save it "
      "without compression",
      file_size, most_times);
}

}  // namespace palpate::io
