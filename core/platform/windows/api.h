#pragma once

#define WIN32_LEAN_AND_MEAN
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <windows.h>

#include <memory>
#include <system_error>

namespace equant::platform {

using OwnedHandle = std::unique_ptr<void, decltype(&CloseHandle)>;

inline std::error_code lastError() { return {int(GetLastError()), std::system_category()}; }

}  // namespace equant::platform
