#pragma once

#include "core/base/files.h"

namespace equant {

/// Throws the one error for any file that cannot be written. `reason` is the system's or a library's.
[[noreturn]] void failToWrite(const Path& path, std::string_view reason);

}  // namespace equant
