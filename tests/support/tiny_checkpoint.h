#pragma once

#include "tests/support/workbench.h"

#include <nlohmann/json.hpp>

namespace equant::test {

std::string safetensorsOf(const std::map<std::string, Tensor>& tensors);

/// A Llama of one layer, with 64 tokens and a width of 32.
struct TinyCheckpoint {
    /// `spread` is that of the layers' weights.
    explicit TinyCheckpoint(float spread = 0.15F);
    /// In two shards, in the folder "checkpoint".
    [[nodiscard]] Path save(const Workbench& bench) const;

    nlohmann::json config;
    std::map<std::string, Tensor> tensors;
};

}  // namespace equant::test
