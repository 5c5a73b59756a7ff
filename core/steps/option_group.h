#pragma once

#include "core/base/json.h"
#include "core/document/step_options.h"

namespace equant {

template <class T>
OptionGroup optionGroupOf() {
    return {.key = T::kKey,
            .defaults = T(),
            .write = [](const std::any& value) { return toJson(std::any_cast<const T&>(value)); },
            .read = [](const Json& json, std::any& value,
                       const std::string& where) { json::Reader<>().read(json, std::any_cast<T&>(value), where); },
            .visit = [](std::any& value, OptionVisitor& visitor) { std::any_cast<T&>(value).fields(visitor); },
            .equal = [](const std::any& a,
                        const std::any& b) { return std::any_cast<const T&>(a) == std::any_cast<const T&>(b); }};
}

}  // namespace equant
