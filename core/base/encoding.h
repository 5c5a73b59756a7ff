#pragma once

#include <string>
#include <string_view>

namespace equant {

/// UTF-8 from a text file's bytes, without a byte-order mark.
std::string decodeText(std::string_view bytes);
/// UTF-8 from bytes in an encoding that ICU knows by this name.
std::string toUtf8(std::string_view bytes, const char* encoding);

}  // namespace equant
