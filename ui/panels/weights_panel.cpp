#include "ui/panels/weights_panel.h"

#include "core/base/files.h"
#include "core/data/formats/npy.h"
#include "ui/base/table.h"
#include "ui/base/text.h"
#include "ui/base/widgets.h"
#include "ui/graph/diagram.h"
#include "ui/plots/chart.h"
#include "ui/plots/charts.h"
#include "ui/plots/heat_map.h"

#include <QPushButton>
#include <QSpinBox>
#include <ranges>

namespace equant::ui {
namespace {

constexpr size_t kValuesOnAPage = 200;

struct ChosenWeights {
    std::string name;
    Tensor values;
    std::optional<Quantizer> grid;
};

ChosenWeights chosenWeights(const Document& document, const Selection& selection) {
    const Scope model{{document.graph}};
    const auto scope =
        selection.nodes.empty() ? scopeOfTensor(model, selection.tensor) : scopeOfNode(model, selection.nodes[0]);
    if (!scope) return {};
    ChosenWeights chosen;
    for (const std::string& name :
         selection.nodes.empty() ? Names{selection.tensor} : scope->graph().node(selection.nodes[0]).inputs) {
        const Tensor* constant = scope->constant(name);
        if (constant != nullptr && bitsOf(constant->type()) > 0 &&
            constant->size() > (chosen.values.isNull() ? 0 : chosen.values.size()))
            chosen = {name, *constant};
    }
    const Plan* plan = planOf(document, *scope);
    for (const Node& node : plan != nullptr ? std::span(scope->graph().nodes) : std::span<const Node>()) {
        if (node.input(1) == chosen.name && plan->active(node.name) != nullptr)
            chosen.grid = plan->active(node.name)->weights;
        if (node.input(0) == chosen.name && plan->tables.contains(node.name))
            chosen.grid = plan->tables.at(node.name).quantizer;
    }
    return chosen;
}

/// With a grid, each weight is counted in steps of its own scale, so that all channels share one grid.
ChartData weightHistogram(std::vector<float> values, const Shape& shape, const std::optional<Quantizer>& grid) {
    constexpr int kMostGridLines = 32;
    if (grid) {
        grid->forEachRun(shape, [&](size_t offset, size_t length, size_t index) {
            for (float& value : std::span(values).subspan(offset, length))
                value = value / grid->scales[index] + float(grid->zeroPoints[index]);
        });
    }
    Histogram histogram;
    histogram.add(values, std::min(Range::of(values).magnitude(), 1e30F));
    ChartData chart = histogramChart(histogram, {}, false);
    if (!grid) return chart;
    const int step = (grid->highest() - grid->lowest()) / kMostGridLines + 1;
    Series lines{Series::Kind::Markers, step == 1 ? Text::tr("Grid") : Text::tr("Grid, 1 line in %1").arg(step),
                 Hue::Blue};
    for (int code = grid->lowest() / step * step; code <= grid->highest(); code += step) lines.x << code;
    chart.series.push_back(lines);
    chart.xTitle = Text::tr("Weight, in steps of its grid");
    return chart;
}

}  // namespace

WeightsPanel::WeightsPanel(Workspace& workspace)
    : Panel("values"),
      m_workspace(workspace),
      m_name(new ElidedLabel),
      m_page(new QSpinBox),
      m_table(new Table("weightValues")),
      m_histogram(new Chart("weightHistogram")),
      m_picture(new HeatMap("weightPicture")) {
    m_page->setObjectName("weightPage");
    m_page->setAccessibleName(tr("Page"));
    m_page->setPrefix(tr("Page") + ' ');
    m_table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QPushButton* save = button(tr("Export .npy…"), "exportWeights", this, [this] {
        const Path file = askSaveFile(this, tr("Export the weights"), tr("NumPy array (*.npy)"), "weights.npy");
        if (!file.empty()) saveArray(file);
    });
    setContent(
        column({row({m_page, {m_name, 1}, save}), {row({{m_table, 3}, {m_histogram, 5}, {m_picture, 4}}), 1}}, 4));
    connect(m_page, &QSpinBox::valueChanged, this, &WeightsPanel::showPage);
    for (const auto changed : {&Workspace::documentChanged, &Workspace::shownChanged, &Workspace::selectionChanged})
        connect(&workspace, changed, this, &Panel::invalidate);
    connect(&m_jobs, &JobRunner::failed, &workspace, &Workspace::failed);
}

void WeightsPanel::saveArray(const Path& file) {
    m_workspace.write(file, [file, weights = m_weights] {
        // NumPy has no type for these.
        const bool isExotic =
            bitsOf(weights.type()) < 8 || weights.type() == DataType::BFloat16 || weights.type() == DataType::Float8;
        writeFile(file, toNpy(isExotic ? weights.cast(DataType::Float) : weights));
    });
}

QString WeightsPanel::refresh() {
    const Snapshot document = m_workspace.shown();
    const ChosenWeights chosen = document && !m_workspace.selection().empty()
                                     ? chosenWeights(*document, m_workspace.selection())
                                     : ChosenWeights();
    if (chosen.values.isNull()) return tr("Select a layer or a weight to see its values.");
    m_name->setFullText(qs(chosen.name) + "   " + qs(typeName(chosen.values.type())) + ' ' +
                        shapeText({.shape = chosen.values.shape()}));
    m_jobs.start({}, [this, chosen](const Context&, const Post&) {
        const Tensor floats = chosen.values.cast(DataType::Float);
        return [this, chosen, chart = weightHistogram(floats.toFloats(), floats.shape(), chosen.grid),
                picture = overviewOf(floats.floats(), floats.rank() > 1 ? floats.shape()[0] : 1)] {
            m_weights = chosen.values;
            m_histogram->setData(chart);
            m_picture->setValues(picture, tr("Rows of the first axis, up to ±%1").arg(significant(picture.reach, 3)));
            m_page->setRange(1, int((m_weights.size() - 1) / kValuesOnAPage + 1));
            m_page->setSuffix(" / " + QString::number(m_page->maximum()));
            showPage();
        };
    });
    return {};
}

void WeightsPanel::showPage() {
    const size_t first = size_t(m_page->value() - 1) * kValuesOnAPage;
    const Shape shape{int64_t(std::min(kValuesOnAPage, m_weights.size() - first))};
    const Tensor page(
        m_weights.type(), shape,
        m_weights.bytes().slice(first * bitsOf(m_weights.type()) / 8, byteCount(m_weights.type(), shape)));
    const std::vector<float> values = page.toFloats();
    const Shape integers = isFloating(page.type()) ? Shape() : page.toIntegers();
    std::vector<TableRow> rows;
    for (size_t i = 0; i < values.size(); ++i) {
        QStringList place;
        size_t rest = first + i;
        for (const int64_t size : m_weights.shape() | std::views::reverse)
            place.prepend(QString::number(std::exchange(rest, rest / size) % size));
        rows.push_back({{},
                        {{place.join(", "), first + i},
                         {integers.empty() ? significant(values[i], 6) : QString::number(integers[i]), values[i]}}});
    }
    m_table->setRows({tr("Index"), tr("Value")}, std::move(rows));
}

}  // namespace equant::ui
