#pragma once

#include "palpate/io/files.h"
#include "palpate/io/table_writer.h"
#include "palpate/ultrasound/track.h"

namespace palpate::io {

/// displacement.npz: grid data that a study can name, with strain and correlation.
void write_tracking_npz(const Path& path, const ultrasound::Tracking& tracking);

/// A row for each frame after the reference.
Table frames_table(const ultrasound::Tracking& tracking);

}  // namespace palpate::io
