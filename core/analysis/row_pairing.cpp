#include "core/analysis/row_pairing.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace equant {
namespace {

/// Wide rows, such as masks, are told apart by this many of their values.
constexpr size_t kMostColumns = 128;
/// Beyond this many differences, a row looks for its partner only near its own place.
constexpr double kPairingWork = 5e7;
constexpr size_t kNearestKept = 4;
constexpr int kPairingRounds = 4;

/// The rows of all tables side by side, each table scaled so that it has the same say.
class Distances {
public:
    explicit Distances(std::span<const RowTable> tables) {
        for (const RowTable& table : tables) {
            const size_t step = (table.width + kMostColumns - 1) / kMostColumns;
            double energy = 0;
            for (const float value : table.expected) energy += std::isfinite(value) ? double(value) * value : 0;
            const double ofRow = energy * double(table.width) / double(std::max<size_t>(table.expected.size(), 1));
            m_parts.push_back(
                {&table, step, float(table.areLabels ? 1 / double(table.width) : 1 / std::max(ofRow, 1e-30))});
            columns += table.width / step;
        }
    }

    [[nodiscard]] float between(size_t expected, size_t got) const {
        float total = 0;
        for (const auto& [table, step, weight] : m_parts) {
            float sum = 0;
            for (size_t column = 0; column < table->width; column += step) {
                const float difference =
                    table->expected[expected * table->width + column] - table->got[got * table->width + column];
                if (std::isfinite(difference))
                    sum += table->areLabels ? float(difference != 0) : difference * difference;
            }
            total += sum * weight * float(step);
        }
        return total;
    }

    size_t columns = 0;

private:
    struct Part {
        const RowTable* table;
        size_t step;
        float weight;
    };
    std::vector<Part> m_parts;
};

struct Match {
    float distance;
    size_t shift;  ///< among equal rows, those that stay in place win
    size_t expected;
    size_t got;
    auto operator<=>(const Match&) const = default;
};

std::vector<Match> nearestMatches(const Distances& distances, const std::vector<size_t>& seeking,
                                  const std::vector<size_t>& free) {
    const auto reach = size_t(std::max(kPairingWork / double(seeking.size() * distances.columns), 16.0));
    std::vector<Match> matches;
    std::vector<Match> own;
    for (size_t i = 0; i < seeking.size(); ++i) {
        const size_t place = i * free.size() / seeking.size();
        own.clear();
        for (size_t j = place - std::min(place, reach); j < std::min(place + reach, free.size()); ++j) {
            const auto [low, high] = std::minmax(seeking[i], free[j]);
            own.push_back({distances.between(seeking[i], free[j]), high - low, seeking[i], free[j]});
        }
        const auto kept = own.begin() + ptrdiff_t(std::min(kNearestKept, own.size()));
        std::partial_sort(own.begin(), kept, own.end());
        matches.insert(matches.end(), own.begin(), kept);
    }
    std::ranges::sort(matches);
    return matches;
}

}  // namespace

std::vector<size_t> pairRows(std::span<const RowTable> tables) {
    const Distances distances(tables);
    std::vector<size_t> partners(tables[0].expected.size() / tables[0].width, kNoPartner);
    std::vector<bool> isTaken(tables[0].got.size() / tables[0].width);
    std::vector<size_t> seeking(partners.size());
    std::vector<size_t> free(isTaken.size());
    std::iota(seeking.begin(), seeking.end(), 0);
    std::iota(free.begin(), free.end(), 0);
    for (int round = 0; round < kPairingRounds && !seeking.empty() && !free.empty(); ++round) {
        for (const Match& match : nearestMatches(distances, seeking, free)) {
            if (partners[match.expected] != kNoPartner || isTaken[match.got]) continue;
            partners[match.expected] = match.got;
            isTaken[match.got] = true;
        }
        std::erase_if(seeking, [&](size_t row) { return partners[row] != kNoPartner; });
        std::erase_if(free, [&](size_t row) { return isTaken[row]; });
    }
    // Rows that are left, such as the equal ones that pad a result, keep their order.
    for (size_t i = 0; i < std::min(seeking.size(), free.size()); ++i) partners[seeking[i]] = free[i];
    return partners;
}

}  // namespace equant
