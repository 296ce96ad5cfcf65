#include "palpate/io/json_file.h"

#include <nlohmann/json.hpp>

#include "palpate/core/error.h"

namespace palpate::io {
namespace {

/// Copying a value recurses, so a deep one would overflow the stack; and each key is compared with all
/// before.
void check_limits(std::string_view text) {
  constexpr std::size_t most_bytes = 1 << 30, deepest = 100, most_keys = 2000;
  if (text.size() > most_bytes) throw InputError("its JSON is larger than the limit of 1 GiB");
  std::vector<std::size_t> keys;  // Of each list or object that is open.
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (letter == '"') in_string = !in_string;
    if (in_string) {
      if (letter == '\\') ++i;
    } else if (letter == '[' || letter == '{') {
      keys.push_back(0);
      if (keys.size() > deepest)
        throw InputError("its JSON is nested deeper than the limit of {} levels", deepest);
    } else if ((letter == ']' || letter == '}') && !keys.empty()) {
      keys.pop_back();
    } else if (letter == ':' && !keys.empty() && ++keys.back() > most_keys) {
      throw InputError("an object in its JSON has more than the limit of {} keys", most_keys);
    }
  }
}

}  // namespace

std::string json_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json parse_json(std::string_view text) {
  check_limits(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw InputError("not valid JSON: {}", message.substr(message.find(']') + 2));
  }
}

Json versioned_document(std::string_view kind, int version) {
  return {{"format", fmt::format("palpate-{}", kind)}, {"version", version}};
}

Json parse_versioned_document(std::string_view text, std::string_view kind, int version) {
  Json document = parse_json(text);
  if (!document.is_object() || document["format"] != fmt::format("palpate-{}", kind) ||
      !document["version"].is_number_integer()) {
    throw InputError("not a palpate {} file", kind);
  }
  if (document["version"] > version) {
    throw InputError("this {} file has format version {}, and this palpate reads up to {}; update palpate",
                     kind, document["version"].dump(), version);
  }
  return document;
}

}  // namespace palpate::io
