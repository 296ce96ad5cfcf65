#pragma once

#include <vector>

#include "palpate/io/files.h"

// Replaces one set of files in a folder by another, so that the two are never seen mixed: all the old leave,
// run.json first, before the new enter, run.json last. Meanwhile a note in the folder says that it is
// unfinished. The caller holds the folder's lock, and handles std::filesystem::filesystem_error.
namespace palpate::io {

/// Where the new files wait.
Path staging_folder(const Path& folder);

/// Removes the files named `outgoing`, and brings in all that wait. On an error nothing has changed.
void swap_files(const Path& folder, std::vector<Path> outgoing);

/// Completes or undoes a swap that was killed, and removes whatever still waits.
void settle_folder(const Path& folder);

/// For readers: throws InputError if the folder holds only part of a run's files. It needs no lock.
void refuse_unfinished(const Path& folder);

}  // namespace palpate::io
