#include "ui/panels/features_panel.h"

#include "ui/base/text.h"
#include "ui/base/widgets.h"
#include "ui/graph/diagram.h"
#include "ui/plots/heat_map.h"

#include <QSpinBox>

namespace equant::ui {
namespace {

constexpr int kChannelsShown = 8;

/// Maps are shown plane by plane, and all else as one matrix whose columns are its last axis.
bool holdsPlanes(const Tensor& tensor) {
    return tensor.rank() == 4 && tensor.size() > 0 && tensor.shape()[2] * tensor.shape()[3] > 1;
}

HeatMap::Values pictureOf(const Tensor& tensor, size_t channel) {
    if (tensor.isNull() || tensor.size() == 0) return {};
    const Shape& shape = tensor.shape();
    if (!holdsPlanes(tensor))
        return overviewOf(tensor.floats(), shape.empty() || shape.back() == 1 ? 1 : tensor.size() / shape.back());
    const size_t plane = shape[2] * shape[3];
    const size_t first = std::min<size_t>(channel, shape[1] - 1);
    return tilesOf(tensor.floats().subspan(first * plane, std::min<size_t>(kChannelsShown, shape[1] - first) * plane),
                   shape[2], shape[3]);
}

Tensor differenceOf(const TensorValues& values) {
    if (values.exact.isNull() || values.quantized.isNull() || values.exact.size() != values.quantized.size()) return {};
    std::vector<float> errors = values.quantized.toFloats();
    std::ranges::transform(errors, values.exact.floats(), errors.begin(), std::minus());
    return {values.exact.shape(), std::move(errors)};
}

}  // namespace

FeaturesPanel::FeaturesPanel(Workspace& workspace)
    : Panel("image"),
      m_workspace(workspace),
      m_name(new ElidedLabel),
      m_sample(new QSpinBox),
      m_channel(new QSpinBox),
      m_pictures{new HeatMap("floatFeatures"), new HeatMap("quantizedFeatures"), new HeatMap("featureErrors")} {
    for (const auto& [box, title] : {std::pair(m_sample, tr("Sample")), std::pair(m_channel, tr("From channel"))}) {
        box->setPrefix(title + ' ');
        box->setAccessibleName(title);
    }
    m_sample->setMinimum(1);
    m_channel->setSingleStep(kChannelsShown);
    setContent(column({row({m_sample, m_channel, {m_name, 1}}),
                       {row({{m_pictures[0], 1}, {m_pictures[1], 1}, {m_pictures[2], 1}}), 1}},
                      4));
    connect(m_sample, &QSpinBox::valueChanged, this, &Panel::invalidate);
    connect(m_channel, &QSpinBox::valueChanged, this, &FeaturesPanel::showChannels);
    for (const auto changed : {&Workspace::documentChanged, &Workspace::selectionChanged})
        connect(&workspace, changed, this, &Panel::invalidate);
    connect(&m_jobs, &JobRunner::failed, this, [this](const Diagnostic& error) {
        m_values = {};
        showChannels();
        m_name->setFullText(sentenceOf(error));
    });
}

QString FeaturesPanel::refresh() {
    const Snapshot document = m_workspace.document();
    if (!document || !document->evaluation || document->evaluation->accuracy.samples == 0)
        return tr("Run the pipeline on some data to see a sample's feature maps.");
    const std::string tensor = tensorOf(*document, m_workspace.selection());
    if (tensor.empty() || document->graph->constant(tensor) != nullptr)
        return tr("Select a node or an edge to see its values for a sample.");
    m_jobs.start({}, [this, document, tensor, position = m_sample->value() - 1](const Context& context, const Post&) {
        TensorValues found = valuesOf(*document, tensor, position, context);
        for (Tensor* value : {&found.exact, &found.quantized})
            *value = bitsOf(value->type()) > 0 ? value->cast(DataType::Float) : Tensor();
        return [this, tensor, found] {
            m_values = found;
            const Tensor& either = found.exact.isNull() ? found.quantized : found.exact;
            m_sample->setMaximum(std::max(int(found.samples), 1));
            m_channel->setMaximum(holdsPlanes(either) ? int(either.shape()[1]) - 1 : 0);
            m_channel->setVisible(holdsPlanes(either));
            m_name->setFullText(qs(found.sample) + "   " + qs(tensor) + "   " + shapeText({.shape = either.shape()}));
            showChannels();
        };
    });
    return {};
}

void FeaturesPanel::showChannels() {
    const auto channel = size_t(m_channel->value());
    std::array pictures{pictureOf(m_values.exact, channel), pictureOf(m_values.quantized, channel),
                        pictureOf(differenceOf(m_values), channel)};
    pictures[0].reach = pictures[1].reach = std::max(pictures[0].reach, pictures[1].reach);
    const std::array titles{tr("Float"), tr("Quantized"), tr("Difference")};
    for (size_t i = 0; i < pictures.size(); ++i) {
        const QString caption = pictures.at(i).cells.empty()
                                    ? tr("%1: none for this tensor").arg(titles.at(i))
                                    : tr("%1, up to ±%2").arg(titles.at(i), significant(pictures.at(i).reach, 3));
        m_pictures.at(i)->setValues(std::move(pictures.at(i)), caption);
    }
}

}  // namespace equant::ui
