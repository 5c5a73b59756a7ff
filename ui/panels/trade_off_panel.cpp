#include "ui/panels/trade_off_panel.h"

#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/plots/chart.h"

#include <QComboBox>

namespace equant::ui {
namespace {

std::optional<size_t> placeOfVariant(const std::vector<TradeOff>& points, const std::vector<Widening>& widenings) {
    const auto found =
        std::ranges::find_if(points, [&](const TradeOff& point) { return point.assignment.widenings == widenings; });
    return found == points.end() ? std::nullopt : std::optional(size_t(found - points.begin()));
}

QString partText(const Widening& widening) {
    if (!widening.tensor.empty()) return TradeOffPanel::tr("Tensor");
    if (widening.keepsWeights) return TradeOffPanel::tr("Arithmetic");
    return widening.precision == Precision::Float ? TradeOffPanel::tr("Node") : TradeOffPanel::tr("Weights");
}

}  // namespace

TradeOffPanel::TradeOffPanel(Workspace& workspace)
    : Panel("quantized"),
      m_workspace(workspace),
      m_chart(new Chart("tradeOffs")),
      m_points(new Table("tradeOffTable", 4)),
      m_widenings(new Table("wideningTable")),
      m_caption(new ElidedLabel),
      m_selectedTitle(new ElidedLabel),
      m_yardstick(new QComboBox),
      m_axis(new QComboBox),
      m_adopt(button(tr("Adopt"), "adopt", this, [this] { adopt(); })) {
    m_caption->setObjectName("tradeOffCaption");
    m_caption->setForegroundRole(QPalette::PlaceholderText);
    m_yardstick->setObjectName("yardstick");
    m_yardstick->addItems({tr("Output SNR"), tr("Drop")});
    m_axis->setObjectName("costAxis");
    m_axis->addItems({tr("Against latency"), tr("Against size")});
    connect(m_axis, &QComboBox::currentIndexChanged, this, &Panel::invalidate);
    m_adopt->setToolTip(tr("Makes the selected variant the model. Undo takes it back."));
    for (Table* table : {m_points, m_widenings}) {
        table->setSelectionMode(QAbstractItemView::SingleSelection);
        table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    }
    setContent(column(
        {row({{m_caption, 1}, m_yardstick, m_axis}),
         {row({{m_chart, 16}, {m_points, 15}, {column({row({{m_selectedTitle, 1}, m_adopt}), {m_widenings, 1}}), 12}}),
          1}},
        4));

    connect(&workspace, &Workspace::stateChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::stepChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::tradeOffsChanged, this, &Panel::invalidateSoon);
    connect(&workspace, &Workspace::opened, this, [this] { m_picked.reset(); });
    connect(&workspace, &Workspace::stepChanged, this, [this] {
        if (m_workspace.live().shows(Step::Plot::TradeOffs)) m_picked.reset();
    });
    connect(m_yardstick, &QComboBox::currentIndexChanged, this, &Panel::invalidate);
    connect(m_chart, &Chart::picked, this, &TradeOffPanel::pick);
    connect(m_points, &Table::picked, this, [this](const Names& keys) {
        if (!keys.empty()) pick(keys.front());
    });
    connect(m_points, &Table::activated, this, &TradeOffPanel::adopt);
    connect(m_widenings, &Table::picked, this, [this](const Names& keys) {
        if (keys.empty() || !m_view.selected) return;
        const Widening& widening = m_view.points[*m_view.selected].assignment.widenings.at(std::stoul(keys.front()));
        m_workspace.select(widening.tensor.empty() ? Selection{.nodes = {widening.node}}
                                                   : Selection{.tensor = widening.tensor});
    });
}

bool TradeOffPanel::isLive() const { return m_workspace.live().fromStart; }

TradeOffView TradeOffPanel::currentView() const {
    const Snapshot document = m_workspace.document();
    TradeOffView view;
    if (isLive()) {
        view = {m_workspace.live().goal, m_workspace.live().tradeOffs};
    } else if (document && document->search) {
        view = {document->recipe.goal, document->search->points};
        view.adopted = placeOfVariant(view.points, document->search->adopted);
    }
    if (m_picked) view.selected = placeOfVariant(view.points, *m_picked);
    if (!view.selected) view.selected = view.adopted;
    return view;
}

QString TradeOffPanel::reasonForNoPoints() const {
    const LiveRun& live = m_workspace.live();
    const Snapshot document = m_workspace.document();
    if (live.step == steps().find(kOptimizeSpeedStep)) return tr("Timing variants of the model.");
    if (live.shows(Step::Plot::TradeOffs)) return tr("Ranking the quantizers. Each variant appears here as it is run.");
    if (isLive()) return tr("The variants appear here once the repairs are done.");
    if (!isLive() && document && document->search)
        return tr("The run was cut short before the search had tried anything. Run it again with more time.");
    if (m_workspace.canEdit() && document->recipe.plans())
        return tr("The model has changed since the search. Run all steps again to see its variants.");
    return tr(
        "Run the recipe with automatic widths or with a goal. Its variants appear here, and you can adopt any of "
        "them.");
}

QString TradeOffPanel::caption() const {
    if (isLive()) return tr("Searching. Variants run so far: %1").arg(m_view.points.size());
    const Frontier& search = *m_workspace.document()->search;
    const QString samples = tr("Measured on %1 samples.").arg(search.samples);
    if (search.cutShort) return samples + ' ' + tr("The search was cut short.");
    return samples + ' ' + tr("To meet the goal, a variant has to clear it by its uncertainty.");
}

bool TradeOffPanel::canAdopt() const {
    return m_workspace.isReady() && m_view.selected && m_view.selected != m_view.adopted;
}

void TradeOffPanel::pick(const std::string& key) {
    m_view.selected = std::stoul(key);
    m_picked = m_view.points.at(*m_view.selected).assignment.widenings;
    showSelected();
}

void TradeOffPanel::adopt() {
    if (!canAdopt()) return;
    const Assignment& assignment = m_view.points[*m_view.selected].assignment;
    m_workspace.edit(edits::Adopt{assignment.widenings, assignment.dropsRepairs},
                     tr("Adopt variant %1").arg(*m_view.selected + 1));
}

void TradeOffPanel::listPoints() {
    const auto yardstick = Yardstick(m_yardstick->currentIndex());
    std::vector<TableRow> rows;
    for (size_t i = 0; i < m_view.points.size(); ++i) {
        const TradeOff& point = m_view.points[i];
        QStringList state;
        const QString verdict = point.meetsGoal ? tr("Met") : tr("Short");
        state << (point.isMeasured ? verdict : tr("Predicted"));
        if (m_view.adopted == i) state << tr("adopted");
        rows.push_back({std::to_string(i),
                        {{QString::number(i + 1), i + 1},
                         {costText(point), point.cost},
                         {sizeText(point), double(point.bytes)},
                         {accuracyText(point, yardstick),
                          yardstick == Yardstick::Snr ? decibelCell(point.snrDb).number : point.drop},
                         {state.join(", ")}}});
    }
    m_points->setRows({"#", m_view.points.front().timeRatio ? tr("Latency") : tr("Cost"), tr("Size"),
                       m_yardstick->currentText(), tr("Goal")},
                      std::move(rows));
}

void TradeOffPanel::showSelected() {
    m_chart->setData(tradeOffChart(m_view, Yardstick(m_yardstick->currentIndex())));
    m_adopt->setEnabled(canAdopt());
    std::vector<TableRow> rows;
    QString title = tr("Select a variant.");
    if (m_view.selected) {
        const TradeOff& point = m_view.points[*m_view.selected];
        m_points->mark({std::to_string(*m_view.selected)});
        for (const Widening& each : point.assignment.widenings) {
            rows.push_back({std::to_string(rows.size()),
                            {{qs(each.node + each.tensor)}, {partText(each)}, {qs(nameOf(each.precision))}}});
        }
        title = point.assignment.widenings.empty()
                    ? tr("It widens nothing.")
                    : tr("Layers: %1 wider, %2 in float").arg(point.wideLayers).arg(point.floatLayers);
    }
    m_selectedTitle->setFullText(title);
    m_widenings->setRows({tr("Widened"), tr("Part"), tr("To")}, std::move(rows));
}

QString TradeOffPanel::refresh() {
    const Goal before = m_view.goal;
    m_view = currentView();
    if (m_view.points.empty()) {
        m_view = {};
        return reasonForNoPoints();
    }
    const bool hasMetric =
        std::ranges::any_of(m_view.points, [](const TradeOff& point) { return point.drop.has_value(); });
    m_yardstick->setVisible(hasMetric);
    m_axis->setItemText(0, m_view.points.front().timeRatio ? tr("Against latency") : tr("Against cost"));
    m_view.bySize = m_axis->currentIndex() == 1;
    if (m_view.goal != before || !hasMetric) {
        const QSignalBlocker quiet(m_yardstick);
        m_yardstick->setCurrentIndex(int(hasMetric && m_view.goal.needsTask() ? Yardstick::Drop : Yardstick::Snr));
    }
    m_caption->setFullText(caption());
    listPoints();
    showSelected();
    return {};
}

}  // namespace equant::ui
