#pragma once

#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

namespace equant {

/// Seeded randomness that gives the same numbers with every standard library, which its distributions do not.
class Random {
public:
    explicit Random(uint64_t seed) : m_engine(seed) {}

    size_t below(size_t limit) { return m_engine() % limit; }
    /// Uniform in [0, 1).
    float unit() { return float(m_engine() >> 40) * 0x1p-24F; }

    std::vector<size_t> permutation(size_t count) {
        std::vector<size_t> order(count);
        std::iota(order.begin(), order.end(), 0);
        for (size_t i = count; i > 1; --i) std::swap(order[i - 1], order[below(i)]);
        return order;
    }

private:
    std::mt19937_64 m_engine;
};

}  // namespace equant
