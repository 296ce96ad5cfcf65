#include "palpate/jobs/earlier_run.h"

#include <nlohmann/json.hpp>

#include "palpate/core/error.h"
#include "palpate/io/folder_swap.h"
#include "palpate/io/json_file.h"

namespace palpate::jobs {

Json run_record(const io::Path& folder, io::Inputs* inputs) {
  io::refuse_unfinished(folder);
  const io::Path file = folder / "run.json";
  if (!std::filesystem::is_regular_file(file)) return nullptr;
  const std::string bytes = inputs != nullptr ? inputs->read(file) : io::read_bytes(file);
  if (bytes.find("palpate-run") == std::string::npos) return nullptr;  // Another program's.
  return within(file.string(), [&] { return io::parse_versioned_document(bytes, "run", 1); });
}

std::vector<io::OutputFile> earlier_outputs(const io::Path& folder, std::string_view command) {
  std::vector<io::OutputFile> files;
  try {
    const Json record = run_record(folder);
    if (record.at("command").get<std::string>() != command) return {};
    const Json& names = record.at("outputs");
    for (std::size_t index = 0; index < names.size(); ++index)
      files.push_back(
          {names.at(index).get<std::string>(), record.at("output_crc32").at(index).get<std::uint32_t>()});
  } catch (const InputError&) {
    return {};
  } catch (const Json::exception&) {
    return {};
  }
  return files;
}

}  // namespace palpate::jobs
