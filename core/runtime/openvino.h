#pragma once

namespace equant {

constexpr const char* kOpenVino = "openvino";
constexpr const char* kInstallOpenVino = "python3 -m pip install --no-deps --target ~/.local/share/equant openvino";

}  // namespace equant
