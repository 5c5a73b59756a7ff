#pragma once

#include "core/quant/quantizer.h"

namespace equant {

/// What stands for a figure that could not be measured. It passes no comparison, so it meets no goal.
inline constexpr double kUnmeasured = std::numeric_limits<double>::quiet_NaN();
/// The signal-to-noise ratio of an exact match.
inline constexpr double kExactDb = 200;

/// Why two results could not be compared.
enum class Obstacle { None, NoValues, NothingFinite, NoSignal, NotFinite, OtherShape, NoData };
constexpr auto enumNames(Obstacle) {
    return namesOf("none", "no-values", "nothing-finite", "no-signal", "not-finite", "other-shape", "no-data");
}

/// Sums from which the likeness of two tensors follows. Where the expected tensor holds NaN, an infinity or the fill
/// of a mask, there is no signal.
struct Deviation {
    double signal = 0;
    double noise = 0;
    double energy = 0;    ///< of the tensor under test
    double compared = 0;  ///< how many values count
    double skipped = 0;   ///< and how many were not finite in the expected tensor
    bool hasOtherShape = false;

    /// Both tensors are clamped to `limits` first.
    void add(const Tensor& expected, const Tensor& got, double weight = 1, Range limits = Range::unbounded());
    void merge(const Deviation& other, double weight = 1);

    [[nodiscard]] Obstacle obstacle() const;
    /// Up to kExactDb, or kUnmeasured.
    [[nodiscard]] double snrDb() const;
    [[nodiscard]] double cosine() const;
    /// For choosing among variants, and never for showing: a broken result is the worst, and nothing to compare is
    /// no error.
    [[nodiscard]] double rankingDb() const;
};

/// The few samples that are so much larger than all others that they would decide a sum by themselves.
std::vector<size_t> findOutliers(const std::vector<double>& energies);

}  // namespace equant
