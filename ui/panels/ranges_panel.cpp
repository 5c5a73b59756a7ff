#include "ui/panels/ranges_panel.h"

#include "core/calibrate/calibration.h"
#include "core/graph/layer.h"
#include "ui/base/widgets.h"
#include "ui/plots/chart.h"
#include "ui/plots/charts.h"

#include <QCheckBox>
#include <QComboBox>

namespace equant::ui {
namespace {

std::vector<Range> activationRanges(const Statistics& statistics, const std::string& tensor) {
    std::vector<Range> ranges;
    if (const auto found = statistics.find(tensor); found != statistics.end()) {
        for (const ChannelStatistics& channel : found->second->channels) ranges.push_back(channel.range);
    }
    return ranges;
}

std::vector<Range> weightRanges(const Graph& graph, const std::string& name) {
    std::vector<Range> ranges;
    const Node* node = graph.findNode(name);
    if (const auto layer = node != nullptr ? Layer::of(graph, *node) : std::nullopt) {
        for (const float magnitude : layer->outputRanges(graph)) ranges.push_back({0, magnitude});
    }
    return ranges;
}

/// The weighted layer that writes a tensor, through any activation behind it.
std::string layerBehind(const GraphIndex& index, const std::string& tensor) {
    const Node* node = index.producer(tensor);
    for (int hops = 0; hops < 2 && node != nullptr && !isWeightedOp(*node); ++hops)
        node = index.producer(node->input(0));
    return node != nullptr ? node->name : "";
}

}  // namespace

struct RangesPanel::Detail {
    std::string tensor;
    Histogram histogram;
    std::optional<Range> chosen;
    std::vector<std::pair<std::string, Range>> proposals;
    std::vector<Range> before;
    std::vector<Range> after;
};

RangesPanel::RangesPanel(Workspace& workspace)
    : Panel("ranges"),
      m_workspace(workspace),
      m_network(new Chart("networkRanges")),
      m_histogram(new Chart("histogram")),
      m_channels(new Chart("channelRanges")),
      m_name(new ElidedLabel),
      m_clipped(plainLabel()),
      m_logarithmic(new QCheckBox(tr("Log scale"))),
      m_channelKind(new QComboBox) {
    m_clipped->setObjectName("clipped");
    m_logarithmic->setChecked(true);
    m_channelKind->setObjectName("channelKind");
    m_channelKind->addItems({tr("Activations by channel"), tr("Weights by channel")});
    setContent(column({row({{m_name, 1}, m_clipped, m_logarithmic, m_channelKind}),
                       {row({{m_network, 5}, {m_histogram, 6}, {m_channels, 5}}), 1}},
                      4));

    connect(&workspace, &Workspace::documentChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::shownChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::selectionChanged, this, &Panel::invalidate);
    // A drag that was cancelled, or refused, must not leave its line behind.
    connect(&workspace.jobs(), &JobRunner::ended, this, [this](JobOutcome outcome) {
        if (outcome != JobOutcome::Done) invalidate();
    });
    connect(m_logarithmic, &QCheckBox::toggled, this, &Panel::invalidate);
    connect(m_channelKind, &QComboBox::currentIndexChanged, this, &Panel::invalidate);
    connect(&m_jobs, &JobRunner::failed, &workspace, &Workspace::failed);
    connect(m_network, &Chart::picked, this,
            [this](const std::string& tensor) { m_workspace.select({.tensor = tensor}); });
    connect(m_histogram, &Chart::handlesMoved, this,
            [this](double low, double high) { showClipped({float(low), float(high)}); });
    connect(m_histogram, &Chart::handlesDropped, this, [this](double low, double high) {
        if (!m_workspace.isReady() || !m_workspace.canEdit()) return invalidate();
        m_workspace.edit(edits::SetRange{.tensors = {m_detail->tensor}, .range = Range{float(low), float(high)}},
                         tr("Set a range"));
    });
}

QString RangesPanel::refresh() {
    const Snapshot document = m_workspace.latest();
    if (!document || !document->plan) return tr("Run the pipeline to see the range of each tensor.");
    if (document->packsWeights)
        return tr("A language model takes its ranges at run time, so there are none to choose.");
    if (!document->foreign.empty() && document->statistics.empty())
        return tr("Compare it with its float model to see how the values fill each range.");
    ChartData network = networkRangesChart(*document);
    if (network.keys.empty() && hasAllLayersInBodies(*document))
        return tr("All layers lie inside branches. Open one, and the Inspector shows the range of each tensor there.");
    Selection selection = m_workspace.selection();
    if (selection.empty() && !network.keys.empty()) selection.tensor = network.keys.front();
    network.highlightKey(tensorOf(*document, selection));
    m_network->setData(std::move(network));
    m_jobs.start({}, [=, this, weights = m_channelKind->currentIndex() == 1](const Context&, const Post&) {
        return [this, detail = std::make_shared<const Detail>(detailOf(*document, selection, weights))] {
            showDetail(detail);
        };
    });
    return {};
}

RangesPanel::Detail RangesPanel::detailOf(const Document& document, const Selection& selection, bool weights) {
    Detail detail{.tensor = tensorOf(document, selection)};
    const GraphIndex index(*document.graph);
    std::string measured = detail.tensor;
    if (const ScaleGroup* group = document.plan->group(detail.tensor)) {
        // A tensor that only repeats another's values has no statistics of its own.
        if (!document.statistics.contains(measured) && !group->sources.empty()) measured = group->sources.front();
        const bool ships =
            !document.foreign.empty() || quantizedTensorsOf(*document.graph, *document.plan).contains(detail.tensor);
        if (ships && group->scheme.precision != Precision::Float && document.statistics.contains(measured)) {
            detail.chosen = group->range;
            for (const std::string& each : calibrators().names()) {
                if (each == kAutoCalibrator) continue;
                const CalibrationOptions options{each, document.recipe.percentile};
                detail.proposals.emplace_back(
                    each, proposeFor(*document.graph, index, *group, document.statistics, options).range);
            }
        }
    }
    if (const auto found = document.statistics.find(measured); found != document.statistics.end()) {
        detail.histogram = found->second->histogram;
    }
    const std::string layer = layerBehind(index, detail.tensor);
    detail.before =
        weights ? weightRanges(*document.original, layer) : activationRanges(document.originalStatistics, measured);
    detail.after = weights ? weightRanges(*document.graph, layer) : activationRanges(document.statistics, measured);
    if (detail.before == detail.after || !document.foreign.empty()) detail.before.clear();
    return detail;
}

void RangesPanel::showDetail(std::shared_ptr<const Detail> detail) {
    m_detail = std::move(detail);
    m_name->setFullText(qs(m_detail->tensor));
    m_clipped->setText(m_detail->histogram.counts.empty() ? ""
                                                          : tr("It stays in float, so nothing is clipped.") + "   ");
    if (m_detail->histogram.counts.empty()) {
        m_histogram->setHint(tr("This tensor has no histogram. Click a bar on the left, or a quantized node."));
    } else {
        ChartData chart = histogramChart(m_detail->histogram, m_detail->proposals, m_logarithmic->isChecked());
        if (m_detail->chosen) {
            chart.handles = {m_detail->chosen->min, m_detail->chosen->max};
            chart.handlesName = tr("Chosen (drag it)");
            showClipped(*m_detail->chosen);
        }
        m_histogram->setData(std::move(chart));
    }
    if (m_detail->after.empty()) return m_channels->setHint(tr("There are no such channels here."));
    const QString title = m_channelKind->currentIndex() == 1 ? tr("Largest |weight|") : tr("Value");
    m_channels->setData(channelRangesChart(m_detail->before, m_detail->after, title));
}

void RangesPanel::showClipped(Range range) {
    m_clipped->setText(tr("%1 … %2 clips %3")
                           .arg(significant(range.min), significant(range.max),
                                percent(100 * m_detail->histogram.shareOutside(range), 3)) +
                       "   ");
}

}  // namespace equant::ui
