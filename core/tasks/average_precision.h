#pragma once

#include "core/data/labels/truths.h"

#include <functional>

// COCO's mean average precision.

namespace equant {

/// Of one class in one photo.
constexpr size_t kMostDetections = 100;

double overlapOf(const Box& first, const Box& second);

/// How one photo's detections fare, at each of the ten overlaps from 0.5 to 0.95.
struct MatchedPhoto {
    struct Hit {
        float score;
        int32_t kind;
        uint16_t right;    ///< a bit for each overlap
        uint16_t ignored;  ///< it lies on a crowd
    };
    std::vector<Hit> hits;
    std::vector<int32_t> objects;  ///< the kind of each true box that counts
    int64_t order = 0;             ///< decides among equal scores in different photos
};

/// How well a detection fits a true object, from 0 to 1.
using Likeness = std::function<double(const Box& found, const Box& truth)>;
/// Their overlap; for a crowd, the share of the detection that lies in it.
double boxLikeness(const Box& found, const Box& truth);

MatchedPhoto matchBoxes(std::vector<Box> found, const std::vector<Box>& truths, int64_t order = 0,
                        const Likeness& likeness = boxLikeness, size_t most = kMostDetections);

/// Sorts the detections of all photos once, so that scoring another draw of the photos is quick.
class PrecisionCurves {
public:
    explicit PrecisionCurves(const std::vector<const MatchedPhoto*>& photos);

    /// mAP, mAP50, and then each kind's AP, in percent; NaN where there is no true box.
    [[nodiscard]] std::vector<double> score(std::span<const uint32_t> weights) const;

private:
    static constexpr size_t kOverlaps = 10;
    struct Event {
        uint32_t rank;
        bool isRight;  ///< otherwise it is ignored
    };
    struct Curve {
        std::vector<uint32_t> photos;  ///< of each detection, by falling score
        std::vector<uint32_t> objectPhotos;
        std::array<std::vector<Event>, kOverlaps> events;
    };

    std::vector<Curve> m_curves;
};

}  // namespace equant
