#pragma once

#include "palpate/io/byte_source.h"

namespace palpate::io {

/// Refuses an uncompressed version 5 MAT file that claims more than it holds, or is nested too deeply. matio
/// reserves memory for whatever a header claims, and recurses without a limit.
void check_mat_structure(const ByteSource& file, bool big_endian);

/// The same for a file without the header of version 5, which must then be of version 4.
void check_old_mat_structure(const ByteSource& file);

}  // namespace palpate::io
