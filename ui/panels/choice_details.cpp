#include "ui/panels/choice_details.h"

#include "core/engine/picking.h"
#include "core/graph/layer.h"
#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/plots/exhibit_view.h"

namespace equant::ui {
namespace {

constexpr int kAnswersTab = 1;

}  // namespace

ChoiceDetails::ChoiceDetails(Workspace& workspace)
    : m_workspace(workspace), m_layers(new Table("choiceLayers")), m_sample(mutedLabel()), m_answers(new ExhibitView) {
    setDocumentMode(true);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_sample->setObjectName("choiceSample");
    addTab(m_layers, tr("Layers"));
    addTab(widgetOf(column({m_sample, {m_answers, 1}})), tr("Answers"));
    connect(m_layers, &Table::picked, this, [this](const Names& nodes) { m_workspace.select({nodes}); });
    connect(this, &QTabWidget::currentChanged, this, &ChoiceDetails::fetchAnswers);
    connect(&m_jobs, &JobRunner::failed, this,
            [this](const Diagnostic& error) { m_sample->setText(sentenceOf(error)); });
}

void ChoiceDetails::present(std::vector<Choice> choices) {
    const bool areSame = std::ranges::equal(choices, m_choices, [](const Choice& a, const Choice& b) {
        return a.name == b.name && a.point.assignment == b.point.assignment;
    });
    m_choices = std::move(choices);
    listLayers();
    if (!areSame) fetchAnswers();
}

std::map<std::string, std::string> ChoiceDetails::formsOfLayers(const Choice& choice) const {
    if (choice.isRunsResult) return choice.run->forms;
    const Snapshot document = m_workspace.document();
    if (choice.origin != Choice::Origin::Frontier || !document->search) return {};
    const ShippedForms forms = formsOfPoint(*document, choice.point.assignment);
    std::map<std::string, std::string> texts;
    for (const Node& node : document->graph->nodes) {
        if (isWeightedOp(node) || (node.is("Gather") && forms.contains(node.name)))
            texts[node.name] = formIn(forms, node.name).text();
    }
    return texts;
}

void ChoiceDetails::listLayers() {
    const size_t count = m_choices.size();
    const bool hasErrors = std::ranges::all_of(
        m_choices, [](const Choice& one) { return one.isRunsResult && !one.run->layerErrors.empty(); });
    std::map<std::string, std::vector<Cell>> cells;
    const auto cellsOf = [&](const std::string& node) -> std::vector<Cell>& {
        return cells.try_emplace(node, 1 + (hasErrors ? 2 : 1) * count, Cell{"—"}).first->second;
    };
    QStringList titles{tr("Layer")};
    for (size_t i = 0; i < count; ++i) {
        titles.insert(1 + qsizetype(i),
                      count == 1 ? tr("Form") : translated((i == 0 ? kFirstChoice : kSecondChoice).problem));
        for (const auto& [node, form] : formsOfLayers(m_choices[i])) cellsOf(node)[1 + i] = {qs(form)};
        if (!hasErrors) continue;
        titles << tr("Alone");
        for (const LayerError& layer : m_choices[i].run->layerErrors)
            cellsOf(layer.node)[1 + count + i] = decibelCell(layer.aloneSnrDb);
    }
    std::vector<TableRow> rows;
    for (auto& [node, own] : cells) {
        own[0] = {qs(node)};
        rows.push_back({node, std::move(own)});
    }
    std::ranges::sort(rows, naturalLess, &TableRow::key);
    // What tells the two apart comes first.
    if (count == 2)
        std::ranges::stable_sort(rows, {},
                                 [](const TableRow& each) { return each.cells[1].text == each.cells[2].text; });
    m_layers->setRows(titles, std::move(rows));
}

void ChoiceDetails::fetchAnswers() {
    m_jobs.cancel();
    m_answers->setExhibit({});
    const Snapshot document = m_workspace.document();
    const bool areTwoPoints = m_choices.size() == 2 && document->search &&
                              std::ranges::count(m_choices, Choice::Origin::Frontier, &Choice::origin) == 2;
    m_sample->setText(areTwoPoints ? tr("Running both on the samples…")
                                   : tr("Select two points of the frontier to see where their answers differ."));
    if (!areTwoPoints || currentIndex() != kAnswersTab) return;
    m_jobs.start({}, [this, document, first = m_choices[0].point.assignment, second = m_choices[1].point.assignment](
                         const Context& context, const Post&) {
        return [this, found = answersOfTwo(*document, first, second, context)] {
            if (!found) return m_sample->setText(tr("This model has no answers to show."));
            m_sample->setText(tr("They differ most on: %1").arg(qs(found->sample).simplified().left(60)));
            m_answers->setExhibit(*found);
        };
    });
}

}  // namespace equant::ui
