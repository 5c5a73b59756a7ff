#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace equant {

/// A text file's bytes as UTF-8. They are UTF-8 already, unless a byte-order mark says otherwise. Bytes that do not
/// decode are refused with their line.
std::string decodeText(std::string_view bytes);
/// With a replacement character for each broken one.
std::string mendedUtf8(std::string_view bytes, const char* encoding = "UTF-8");

/// `form` is NFC, NFD, NFKC or NFKD.
std::string inNormalForm(std::string_view text, std::string_view form);
/// With `replacement` of each character that could steer a terminal. A stray byte becomes U+FFFD.
std::string withoutControls(std::string_view text, const std::function<std::string(int32_t)>& replacement);

std::string base64(std::string_view bytes);

}  // namespace equant
