#pragma once

#include <string_view>
#include <vector>

#include "palpate/core/json.h"
#include "palpate/io/output_folder.h"

namespace palpate::jobs {

/// The run.json of a folder that is to be read, or null if palpate wrote none there. One that is damaged or
/// newer, or a folder that is unfinished, is refused. Any `inputs` record the file.
Json run_record(const io::Path& folder, io::Inputs* inputs = nullptr);

/// What the folder's run.json says that the same command wrote there. Empty if it says nothing readable.
std::vector<io::OutputFile> earlier_outputs(const io::Path& folder, std::string_view command);

}  // namespace palpate::jobs
