#pragma once

#include <string_view>

namespace palpate::fuzz {

/// Parses the bytes and uses the result. Any failure but an InputError is a finding.
using Target = void (*)(std::string_view bytes);

/// The one that PALPATE_FUZZ_TARGET names.
Target chosen_target();

}  // namespace palpate::fuzz
