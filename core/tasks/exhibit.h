#pragma once

#include "core/data/image/image.h"
#include "core/data/labels/truths.h"

// What there is to see of one sample's answers. The studio and the HTML report draw it, whatever the task.

namespace equant {

/// How a part of one model's answer stands to the other model's.
enum class Mark { Same, Lost, New };

/// The score from which a box is shown at first, and counts as a label where there are none.
constexpr float kShownScore = 0.25F;
constexpr float kLowestShownScore = 0.05F;

struct DrawnBox {
    Box box;  ///< in shares of the picture, with its score
    std::string caption;
    Mark mark = Mark::Same;
};

struct TextRun {
    std::string text;
    Mark mark = Mark::Same;
};

struct Pane {
    std::string_view title;  ///< an English phrase that translations know
    std::optional<Image> picture;
    std::vector<DrawnBox> boxes;
    std::vector<TextRun> text;
    std::vector<float> wave;  ///< the lowest and the highest value of each stretch in turn, from -1 to 1
};

struct Exhibit {
    std::vector<Pane> panes;  ///< the float model's, the quantized model's, and maybe more
    bool slides = false;      ///< the first two pictures lie on top of each other, with a slider between them
    std::string sample;
    size_t position = 0;
};

constexpr Message kFloatPane{"pane-float", "Float"};
constexpr Message kQuantizedPane{"pane-quantized", "Quantized"};
constexpr Message kDifferencePane{"pane-difference", "Difference"};
constexpr Message kLabelPane{"pane-label", "Label"};
constexpr int kExhibitSide = 640;

/// A pane for each model, with the same picture in both.
inline Exhibit bothPanes(const std::optional<Image>& picture = {}) {
    const auto small = picture ? std::optional(shrunk(*picture, kExhibitSide)) : std::nullopt;
    return {{{kFloatPane.problem, small}, {kQuantizedPane.problem, small}}};
}

inline Mark markOf(size_t side, bool differs) {
    if (!differs) return Mark::Same;
    return side == 0 ? Mark::Lost : Mark::New;
}

}  // namespace equant
