#include "ui/panels/pairs_panel.h"

#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/plots/chart.h"
#include "ui/plots/charts.h"

#include <QCheckBox>
#include <QComboBox>
#include <QHeaderView>

namespace equant::ui {

PairsPanel::PairsPanel(Workspace& workspace)
    : Panel("pairs"),
      m_workspace(workspace),
      m_losses(new Chart("pairLosses")),
      m_scales(new Chart("pairScales")),
      m_table(new Table("pairTable", 1)),
      m_round(new QComboBox),
      m_relative(new QCheckBox(tr("Relative to the loss as it is"))),
      m_asTable(new QCheckBox(tr("Table"))),
      m_name(new ElidedLabel) {
    m_round->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_relative->setChecked(true);
    m_asTable->setObjectName("pairsAsTable");
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    m_table->hide();
    m_table->header()->setToolTip(plainTip(candidatesExplained()));
    m_name->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    setContent(column(
        {row({m_round, m_relative, m_asTable, {m_name, 1}}), {row({{m_losses, 5}, {m_table, 5}, {m_scales, 2}}), 1}},
        4));

    connect(&workspace, &Workspace::documentChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::selectionChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::trialsChanged, this, &Panel::invalidateSoon);
    connect(m_round, &QComboBox::currentIndexChanged, this, &Panel::invalidate);
    connect(m_relative, &QCheckBox::toggled, this, &Panel::invalidate);
    connect(m_asTable, &QCheckBox::toggled, this, [this](bool on) {
        m_losses->setVisible(!on);
        m_relative->setEnabled(!on);
        m_table->setVisible(on);
        invalidate();
    });
    connect(m_losses, &Chart::picked, this, &PairsPanel::pick);
    connect(m_table, &Table::picked, this, [this](const Names& ids) {
        if (!ids.empty()) pick(ids.front());
    });
}

void PairsPanel::pick(const std::string& id) {
    if (const PairInfo* pair = findPair(*m_workspace.document(), id)) m_workspace.select(selectionOf(*pair));
}

void PairsPanel::showRounds(size_t count) {
    const QSignalBlocker quiet(m_round);
    const bool searching = m_workspace.live().shows(Step::Plot::PairLosses);
    if (size_t(m_round->count()) != count) {
        m_round->clear();
        for (size_t round = 1; round <= count; ++round) m_round->addItem(tr("Round %1").arg(round));
        m_round->setCurrentIndex(searching ? int(count) - 1 : 0);
    } else if (!searching && m_followedSearch) {
        m_round->setCurrentIndex(0);  // most is decided in the first round
    }
    m_followedSearch = searching;
}

QString PairsPanel::refresh() {
    const Snapshot document = m_workspace.document();
    const std::vector<PairTrial>& trials = m_workspace.trials();
    if (!document || trials.empty()) {
        if (m_workspace.live().fromStart)
            return tr("The losses appear here as soon as the equalization search begins.");
        if (document && document->pairs.empty()) return tr("This model has no pairs of layers to equalize.");
        return tr("Run the equalization step with the ssd method to see the loss of each candidate for each pair.");
    }
    showRounds(std::ranges::max(trials, {}, &PairTrial::round).round + 1);
    const auto round = size_t(m_round->currentIndex());
    const PairInfo* pair = pairOf(*document, m_workspace.selection());

    ChartData chart = pairLossChart(document->pairs, trials, round, m_relative->isChecked());
    if (m_asTable->isChecked()) showTable(round, chart.keys);
    if (pair != nullptr) chart.highlightKey(pair->id);
    m_table->mark(pair != nullptr ? NameSet{pair->id} : NameSet());
    m_losses->setData(std::move(chart));

    m_name->setFullText(pair != nullptr ? joinedNames(pair->producers) + " → " + joinedNames(pair->consumers)
                                        : QString());
    if (pair == nullptr) {
        m_scales->setHint(tr("Click a pair to select it in the graph and see its scales."));
    } else if (pair->scales.empty()) {
        m_scales->setHint(tr("No scales have been applied to this pair."));
    } else {
        m_scales->setData(pairScalesChart(*pair));
    }
    return {};
}

void PairsPanel::showTable(size_t round, const Names& order) {
    constexpr size_t kWinnerColumn = 2;
    QStringList titles{"#", tr("Pair"), tr("Winner"), tr("As it is"), tr("Threshold")};
    const auto lossCell = [](double loss) { return Cell{significant(loss, 3), loss}; };
    std::vector<TableRow> rows;
    for (const PairTrial& trial : m_workspace.trials()) {
        if (trial.round != round) continue;
        if (trial.candidate == "standing") {
            const auto number = std::ranges::find(order, trial.pair) - order.begin() + 1;
            rows.push_back({trial.pair,
                            {{QString::number(number), number},
                             {qs(trial.pair)},
                             {"—"},
                             lossCell(trial.loss),
                             lossCell(trial.threshold)}});
        } else if (!rows.empty()) {
            if (!titles.contains(candidateTitle(trial.candidate))) titles << candidateTitle(trial.candidate);
            rows.back().cells.resize(titles.size());
            rows.back().cells[titles.indexOf(candidateTitle(trial.candidate))] = lossCell(trial.loss);
            if (trial.accepted) rows.back().cells[kWinnerColumn].text = candidateTitle(trial.candidate);
        }
    }
    for (TableRow& each : rows) each.cells.resize(titles.size());
    m_table->setRows(titles, std::move(rows));
}

}  // namespace equant::ui
