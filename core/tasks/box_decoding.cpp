#include "core/tasks/average_precision.h"
#include "core/tasks/box_layout.h"

namespace equant {
namespace {

constexpr Message kLayoutUnfit{"layout-unfit",
                               "The output '%1' has the shape %2, which does not fit the layout's '%3'.",
                               "Choose another layout with --decode, or describe this one in a .json file."};
constexpr Message kLayoutOutputMissing{"layout-unfit", "The model has no output for the layout's '%1'.",
                                       "Choose another layout with --decode, or describe this one in a .json file."};
constexpr size_t kMostCandidates = 30'000;

double squashed(Squash squash, double value) {
    switch (squash) {
        case Squash::Sigmoid: return 1 / (1 + std::exp(-value));
        case Squash::Tanh: return std::tanh(value);
        case Squash::Exp: return std::exp(value);
        default: return value;
    }
}

/// Some columns of an output that has a row for each possible box.
struct Columns {
    Tensor tensor;
    std::span<const float> values;
    size_t rows = 0;
    size_t width = 0;
    size_t first = 0;
    bool transposed = false;

    [[nodiscard]] float at(size_t row, size_t column) const {
        return values[transposed ? (first + column) * rows + row : row * width + first + column];
    }
};

class BoxDecoder {
public:
    BoxDecoder(const BoxLayout& layout, const Names& outputs, const Feed& results, const Framing& framing)
        : m_layout(layout), m_outputs(outputs), m_results(results), m_framing(framing) {
        m_boxes = columnsOf(layout.boxes, "boxes", 4, {});
        if (m_boxes.rows == 0) return;
        const size_t extra = layout.background == Background::None ? 0 : 1;
        m_scores = columnsOf(layout.scores, "scores", layout.labels ? 1 : std::max<size_t>(layout.classes, 1) + extra,
                             m_boxes.rows);
        if (layout.objectness) m_objectness = columnsOf(*layout.objectness, "objectness", 1, m_boxes.rows);
        if (layout.labels) m_labels = columnsOf(*layout.labels, "labels", 1, m_boxes.rows);
        if (layout.angle) m_angles = columnsOf(*layout.angle, "angle", 1, m_boxes.rows);
        if (!layout.labels) classes = layout.classes > 0 ? layout.classes : m_scores.width - m_scores.first - extra;
        if (layout.grid && !layout.grid->strides.empty() ? cellsOf(layout.grid->strides, framing) != m_boxes.rows
                                                         : layout.grid && m_boxes.tensor.rank() != 4)
            throw Error(
                failure(kLayoutUnfit, nameOf(layout.boxes, "boxes"), formatShape(m_boxes.tensor.shape()), "grid"));
    }

    /// `unit` is the width and the height of the input, in the boxes' unit.
    [[nodiscard]] std::vector<Box> candidates(std::array<double, 2> unit) const {
        std::vector<Box> found;
        std::vector<double> scores;
        for (size_t row = 0; row < m_boxes.rows; ++row) {
            const double objectness = m_objectness ? std::pow(m_objectness->at(row, 0), m_layout.objectnessPower) : 1;
            if (m_objectness && !(objectness > m_layout.confidence)) continue;
            readScores(row, scores);
            const size_t best = std::ranges::max_element(scores) - scores.begin();
            for (size_t kind = m_layout.bestClassOnly ? best : 0;
                 kind < (m_layout.bestClassOnly ? best + 1 : scores.size()); ++kind) {
                const double score =
                    objectness *
                    (m_layout.classPower == 1 ? scores[kind] : std::pow(scores[kind], m_layout.classPower));
                const double label = m_labels ? m_labels->at(row, 0) : double(kind);
                const bool isFound = score > m_layout.confidence && label >= 0 && label < 1e6;  // false for NaN too
                if (!isFound) continue;
                Box box = boxIn(row, unit);
                box.kind = int32_t(std::lround(label));
                box.score = float(score);
                box.row = uint32_t(row);
                if (m_angles) box.angle = m_angles->at(row, 0);
                if (std::isfinite(box.area())) found.push_back(box);
            }
        }
        return found;
    }

    /// The values of a row of boxes that follow its scores and its class.
    [[nodiscard]] std::vector<float> restOf(size_t row) const {
        const size_t first = m_labels ? std::max(m_labels->first, m_scores.first) + 1 : m_scores.first + classes;
        std::vector<float> values;
        for (size_t column = first; m_scores.width == m_boxes.width && column < m_boxes.width; ++column)
            values.push_back(m_boxes.at(row, column - m_boxes.first));
        return values;
    }

    size_t classes = 0;

private:
    [[nodiscard]] const std::string& nameOf(const BoxSource& source, const char* key) const {
        const auto named = std::ranges::find_first_of(m_outputs, source.names);
        if (named == m_outputs.end() && source.position >= m_outputs.size())
            throw Error(failure(kLayoutOutputMissing, key));
        return named != m_outputs.end() ? *named : m_outputs[source.position];
    }

    [[nodiscard]] Columns columnsOf(const BoxSource& source, const char* key, size_t needed,
                                    std::optional<size_t> rows) const {
        const std::string& name = nameOf(source, key);
        const Tensor& tensor = m_results.at(name);
        const Shape& shape = tensor.shape();
        if (!rows && tensor.size() == 0) return {};
        Columns columns{.first = source.column, .transposed = m_layout.transposed};
        if (rows) {
            columns.width = tensor.size() / *rows;
        } else if (!shape.empty()) {
            columns.width = m_layout.transposed ? shape[shape.size() > 2 ? 1 : 0] : shape.back();
        }
        columns.rows = rows.value_or(tensor.size() / std::max<size_t>(columns.width, 1));
        if (columns.first >= columns.width || needed > columns.width - columns.first ||
            columns.rows * columns.width != tensor.size() || tensor.type() == DataType::String)
            throw Error(failure(kLayoutUnfit, name, formatShape(shape), key));
        columns.tensor = tensor.cast(DataType::Float);
        columns.values = columns.tensor.floats();
        return columns;
    }

    void readScores(size_t row, std::vector<double>& scores) const {
        scores.resize(m_labels ? 1 : classes + (m_layout.background == Background::None ? 0 : 1));
        for (size_t i = 0; i < scores.size(); ++i) scores[i] = squashed(m_layout.activation, m_scores.at(row, i));
        if (m_layout.activation == Squash::Softmax) {
            const double highest = std::ranges::max(scores);
            double sum = 0;
            for (double& score : scores) sum += score = std::exp(score - highest);
            for (double& score : scores) score /= sum;
        }
        if (!m_labels && m_layout.background != Background::None)
            scores.erase(m_layout.background == Background::First ? scores.begin() : scores.end() - 1);
    }

    /// The centre and the size, in shares of the input.
    [[nodiscard]] std::array<double, 4> onGrid(size_t row) const {
        const BoxGrid& grid = *m_layout.grid;
        const Shape& shape = m_boxes.tensor.shape();
        size_t cell = row;
        size_t across = grid.strides.empty() ? shape[m_layout.transposed ? 3 : 2] : 1;
        std::array<double, 2> step{1 / double(across), double(across) / double(m_boxes.rows)};
        for (const int stride : grid.strides) {
            across = (m_framing.x.input + stride - 1) / stride;
            step = {double(stride) / m_framing.x.input, double(stride) / m_framing.y.input};
            if (cell < cellsOf({stride}, m_framing)) break;
            cell -= cellsOf({stride}, m_framing);
        }
        const std::array place{cell % across, cell / across};
        std::array<double, 4> values{};
        for (const size_t axis : {0, 1}) {
            values[axis] = (double(place[axis]) + squashed(grid.centre, m_boxes.at(row, axis))) * step[axis];
            values[2 + axis] = squashed(grid.size, m_boxes.at(row, 2 + axis)) * (grid.sizeInCells ? step[axis] : 1);
        }
        return values;
    }

    [[nodiscard]] Box boxIn(size_t row, std::array<double, 2> unit) const {
        std::array<double, 4> v{};
        for (size_t i = 0; i < 4; ++i)
            v[i] = m_boxes.at(row, m_layout.form == BoxForm::CornersYx ? i ^ 1 : i) / unit[i % 2];
        if (m_layout.grid) v = onGrid(row);
        if (m_layout.grid || m_layout.form == BoxForm::Centre)
            v = {v[0] - v[2] / 2, v[1] - v[3] / 2, v[0] + v[2] / 2, v[1] + v[3] / 2};
        const auto edge = [&](const Framing::Axis& axis, double share) { return float(axis.toPhoto(share)); };
        return {edge(m_framing.x, v[0]), edge(m_framing.y, v[1]), edge(m_framing.x, v[2]), edge(m_framing.y, v[3])};
    }

    const BoxLayout& m_layout;
    const Names& m_outputs;
    const Feed& m_results;
    const Framing& m_framing;
    Columns m_boxes;
    Columns m_scores;
    std::optional<Columns> m_objectness;
    std::optional<Columns> m_labels;
    std::optional<Columns> m_angles;
};

}  // namespace

size_t cellsOf(const std::vector<int>& strides, const Framing& framing) {
    size_t cells = 0;
    for (const int64_t stride : strides)
        cells += size_t((framing.x.input + stride - 1) / stride * ((framing.y.input + stride - 1) / stride));
    return cells;
}

Detections decodeBoxes(const BoxLayout& layout, const Names& outputs, const Feed& results, const Framing& framing,
                       const Feed& feed) {
    std::array<double, 2> unit{double(framing.x.input), double(framing.y.input)};
    if (layout.unit == BoxUnit::Shares) unit = {1, 1};
    if (layout.unit == BoxUnit::Given && feed.contains(kPhotoSizeInput))
        unit = {double(framing.x.photo), double(framing.y.photo)};

    const BoxDecoder decoder(layout, outputs, results, framing);
    std::vector<Box> candidates = decoder.candidates(unit);
    std::ranges::stable_sort(candidates, std::greater(), &Box::score);
    candidates.resize(std::min(candidates.size(), kMostCandidates));
    Detections found{.classes = decoder.classes};
    for (const Box& box : candidates) {
        if (found.boxes.size() == layout.most) break;
        const auto hides = [&](const Box& kept) {
            return kept.kind == box.kind && overlapOf(kept, box) > *layout.overlap;
        };
        // Among turned boxes, Ultralytics lets a dropped one hide others too.
        const std::span<const Box> better = layout.angle ? std::span<const Box>(candidates.data(), &box) : found.boxes;
        if (!layout.overlap || std::ranges::none_of(better, hides)) found.boxes.push_back(box);
    }
    for (Box& box : found.boxes) {
        found.rests.push_back(decoder.restOf(box.row));
        box.row = uint32_t(found.rests.size() - 1);
    }
    // Only now, since clipped boxes overlap otherwise than those that the model gave.
    for (Box& box : layout.clips ? std::span(found.boxes) : std::span<Box>()) {
        for (float* x : {&box.left, &box.right}) *x = std::clamp(*x, 0.F, float(framing.x.photo));
        for (float* y : {&box.top, &box.bottom}) *y = std::clamp(*y, 0.F, float(framing.y.photo));
    }
    return found;
}

}  // namespace equant
