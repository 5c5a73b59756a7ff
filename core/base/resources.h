#pragma once

#include <map>
#include <string>
#include <string_view>

namespace equant {

/// The files of resources/ that are built into the library, by their path below it.
const std::map<std::string, std::string_view>& resources();

std::string_view version();

}  // namespace equant
