#pragma once

#include "core/base/diagnostic.h"

#include <cstdlib>

namespace equant::fuzz {

/// A broken promise counts as a crash.
inline void require(bool holds) {
    if (!holds) std::abort();
}

/// A reader may refuse its input with an Error. Any other exception is a fault, and ends the run.
inline int tryReader(void (*reader)(std::string_view), std::string_view bytes) {
    try {
        reader(bytes);
    } catch (const Error& error) {
        require(!error.diagnostic().code.empty());
    }
    return 0;
}

}  // namespace equant::fuzz

#define EQUANT_FUZZER(reader)                                              \
    extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) { \
        return equant::fuzz::tryReader(reader, {data, size});              \
    }
