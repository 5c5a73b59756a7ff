#pragma once

#include "core/data/description/settings.h"

namespace equant {

/// How positions turn the queries and the keys.
struct Rotation {
    std::vector<float> speeds;      ///< in radians for each position, one for each pair of values
    std::vector<float> longSpeeds;  ///< if there are any, they hold once a text is longer than `shortLength`
    int64_t shortLength = 0;
    float gain = 1;

    bool operator==(const Rotation&) const = default;
};

/// What sets a family of decoders apart from Llama. Biases and joined matrices show in the checkpoint itself.
struct Family {
    std::string_view type;
    bool isGemma = false;  ///< its gains count from 1, its embeddings are scaled up and tied, and it takes GELU
    bool normalizesResults = false;  ///< of attention and of the feed-forward part, before each joins the stream
    bool normalizesHeads = false;
    /// Every so many layers see the whole text, and the others only a window. With 0 all see a window, if there is one.
    int64_t globalEvery = 0;
};

/// A decoder's sizes and settings, from its config.json.
struct Architecture {
    struct Attention {
        int64_t window = 0;  ///< 0 for the whole text
        Rotation rotation;
    };

    Family family;
    int64_t vocabulary = 0;
    int64_t width = 0;
    int64_t innerWidth = 0;
    int64_t heads = 0;
    int64_t keyHeads = 0;
    int64_t headSize = 0;
    int64_t positions = 0;
    float epsilon = 0;
    float scoreScale = 0;
    float scoreCap = 0;  ///< these two are 0 where there is none
    float logitCap = 0;
    bool isTied = false;
    bool takesGelu = false;
    std::vector<Attention> layers;

    /// Refuses another family, and a setting that it cannot honour, by name.
    static Architecture of(const Settings& config);
};

/// `settings` are those of the rotation, over the model's.
Rotation rotationOf(const Settings& settings, int64_t headSize, int64_t positions);

}  // namespace equant
