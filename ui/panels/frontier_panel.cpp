#include "ui/panels/frontier_panel.h"

#include "core/steps/recipe_changes.h"
#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/panels/choice_details.h"
#include "ui/plots/chart.h"

#include <QComboBox>
#include <QGuiApplication>
#include <QSlider>

namespace equant::ui {

FrontierPanel::FrontierPanel(Workspace& workspace)
    : Panel("quantized"),
      m_workspace(workspace),
      m_chart(new Chart("frontierChart")),
      m_table(new Table("choiceTable")),
      m_details(new ChoiceDetails(workspace)),
      m_caption(new ElidedLabel),
      m_slider(new QSlider(Qt::Horizontal)),
      m_yardstick(new QComboBox),
      m_axis(new QComboBox),
      m_reuse(button(tr("Use its recipe"), "reuseRecipe", this, [this] { reuseRecipe(); })) {
    m_caption->setObjectName("frontierCaption");
    m_caption->setForegroundRole(QPalette::PlaceholderText);
    m_slider->setObjectName("pointSlider");
    m_slider->setAccessibleName(tr("From the least to the most accurate point"));
    m_slider->setToolTip(m_slider->accessibleName());
    m_slider->setPageStep(1);
    m_slider->setTickPosition(QSlider::TicksBelow);
    m_yardstick->setObjectName("yardstick");
    m_yardstick->addItems({tr("Output SNR"), tr("Drop")});
    m_axis->setObjectName("costAxis");
    m_axis->addItems({tr("Against time"), tr("Against size")});
    m_table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setContent(column({row({{m_slider, 2}, {m_caption, 3}, m_reuse, m_yardstick, m_axis}),
                       {row({{m_chart, 16}, {m_table, 15}, {m_details, 11}}), 1}},
                      4));

    for (const auto changed : {&Workspace::stateChanged, &Workspace::stepChanged, &Workspace::documentChanged})
        connect(&workspace, changed, this, &Panel::invalidate);
    connect(&workspace, &Workspace::tradeOffsChanged, this, &Panel::invalidateSoon);
    for (const QComboBox* box : {m_yardstick, m_axis})
        connect(box, &QComboBox::currentIndexChanged, this, &Panel::invalidate);
    connect(m_slider, &QSlider::valueChanged, this, [this](int stop) { select({m_stops.at(stop)}); });
    connect(m_chart, &Chart::picked, this, [this](const std::string& key) {
        const bool adds =
            QGuiApplication::keyboardModifiers().testFlag(Qt::ControlModifier) && !m_view.selected.empty();
        const size_t point = std::stoul(key);
        select(adds ? std::vector{m_view.selected[0], point} : std::vector{point});
    });
    connect(m_table, &Table::picked, this, [this](const Names& keys) {
        std::vector<size_t> places;
        for (const std::string& key : std::span(keys).first(std::min<size_t>(keys.size(), 2)))
            places.push_back(std::stoul(key));
        select(places);
    });
}

QString FrontierPanel::reasonForNoPoints() const {
    const LiveRun& live = m_workspace.live();
    if (live.step == steps().find(kOptimizeSpeedStep)) return tr("Timing variants of the model.");
    if (live.shows(Step::Plot::TradeOffs)) return tr("Ranking the quantizers. Each variant appears here as it is run.");
    if (isLive()) return tr("The variants appear here once the repairs are done.");
    return tr("Run the recipe. The models that you could ship appear here, and a click picks one.");
}

QString FrontierPanel::caption() const {
    if (isLive()) return tr("Searching. Variants run so far: %1").arg(m_view.choices.size());
    if (m_workspace.live().picked) return tr("Confirming the point…");
    const std::optional<Frontier>& search = m_workspace.document()->search;
    if (!search) return tr("With automatic widths or a goal, a run gives more points to pick from.");
    return search->cutShort ? tr("The search was cut short.")
                            : tr("A click picks a point, and Ctrl+click compares another with it.");
}

void FrontierPanel::select(std::vector<size_t> places) {
    m_view.selected = std::move(places);
    if (m_view.selected.size() == 1) {
        const Choice& choice = m_view.choices.at(m_view.selected[0]);
        if (choice.origin == Choice::Origin::Frontier) m_workspace.pick(choice.point.assignment);
    }
    showSelected();
}

void FrontierPanel::reuseRecipe() {
    const Choice& choice = m_view.choices.at(m_view.selected.at(0));
    m_workspace.setDraft(choice.isRunsResult ? choice.run->recipe
                                             : recipeForPoint(*choice.run, choice.point.assignment));
}

void FrontierPanel::list() {
    const bool byNoise = m_view.yardstick == Yardstick::Noise;
    std::vector<TableRow> rows;
    m_stops.clear();
    for (const Choice& choice : m_view.choices) {
        const TradeOff& point = choice.point;
        if (choice.origin == Choice::Origin::Frontier) m_stops.push_back(rows.size());
        const QString mark = choice.isCurrent ? "● " : (point.isMeasured && !point.meetsGoal ? "✗ " : "");
        rows.push_back({std::to_string(rows.size()),
                        {{mark + choice.name, rows.size()},
                         {timeText(choice), point.timeRatio.value_or(point.cost)},
                         {bytesText(point.bytes), double(point.bytes)},
                         byNoise ? Cell{noiseText(point), point.accuracyDb()} : Cell{dropText(point), point.drop}}});
    }
    m_table->setRows({tr("Model"), m_view.isTimed() ? tr("Time") : tr("Cost"), tr("Size"), m_yardstick->currentText()},
                     std::move(rows));
    std::ranges::stable_sort(
        m_stops, {}, [&](size_t place) { return std::fmax(m_view.choices[place].point.accuracyDb(), -kExactDb); });
}

void FrontierPanel::showSelected() {
    m_chart->setData(frontierChart(m_view));
    std::set<std::string> keys;
    std::vector<Choice> chosen;
    for (const size_t place : m_view.selected) {
        keys.insert(std::to_string(place));
        chosen.push_back(m_view.choices.at(place));
    }
    m_table->mark(keys);
    m_reuse->setVisible(chosen.size() == 1 && chosen[0].origin == Choice::Origin::EarlierRun && !chosen[0].isCurrent);
    const QSignalBlocker quiet(m_slider);
    m_slider->setVisible(m_stops.size() > 1);
    m_slider->setEnabled(m_workspace.canPick());
    m_slider->setRange(0, std::max(int(m_stops.size()) - 1, 0));
    if (const auto stop = std::ranges::find_first_of(m_stops, m_view.selected); stop != m_stops.end())
        m_slider->setValue(int(stop - m_stops.begin()));
    m_details->present(std::move(chosen));
}

QString FrontierPanel::refresh() {
    const Snapshot document = m_workspace.document();
    const FrontierView before = std::exchange(m_view, {});
    if (document)
        m_view = {isLive() ? m_workspace.live().goal : document->recipe.goal,
                  isLive() ? choicesOf(m_workspace.live().tradeOffs) : choicesOf(*document),
                  {},
                  document->source.bytes};
    if (m_view.choices.empty()) return reasonForNoPoints();

    const std::optional<Assignment>& picked = m_workspace.live().picked;
    for (size_t i = 0; i < m_view.choices.size(); ++i) {
        const Choice& choice = m_view.choices[i];
        if (picked ? choice.origin == Choice::Origin::Frontier && choice.point.assignment == picked : choice.isCurrent)
            m_view.selected = {i};
    }
    const bool isLookingAround =
        before.selected.size() == 2 ||
        (before.selected.size() == 1 && before.choices[before.selected[0]].origin != Choice::Origin::Frontier);
    if (isLookingAround && before.choices.size() == m_view.choices.size()) m_view.selected = before.selected;

    const bool hasMetric =
        std::ranges::any_of(m_view.choices, [](const Choice& one) { return one.point.drop.has_value(); });
    const QSignalBlocker quiet(m_yardstick);
    m_yardstick->setVisible(hasMetric);
    m_yardstick->setItemText(0, m_view.hasDivergence() ? "KL" : tr("Output SNR"));
    if (!hasMetric) m_yardstick->setCurrentIndex(int(Yardstick::Noise));
    m_axis->setItemText(0, m_view.isTimed() ? tr("Against time") : tr("Against cost"));
    m_view.yardstick = Yardstick(m_yardstick->currentIndex());
    // A run that was not timed has only its size.
    m_view.bySize = m_axis->currentIndex() == 1 ||
                    std::ranges::all_of(m_view.choices, [](const Choice& one) { return std::isnan(one.point.cost); });
    m_caption->setFullText(caption());
    list();
    showSelected();
    return {};
}

}  // namespace equant::ui
