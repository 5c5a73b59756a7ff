#include "ui/panels/outputs_panel.h"

#include "core/engine/corpus.h"
#include "core/engine/measuring.h"
#include "ui/base/table.h"
#include "ui/base/text.h"
#include "ui/base/widgets.h"
#include "ui/panels/figures.h"
#include "ui/plots/exhibit_view.h"

#include <QBoxLayout>
#include <QListWidget>

namespace equant::ui {
namespace {

constexpr QSize kThumbnail(48, 36);

/// Measuring the layers or the time gives a new snapshot of the same model.
bool showsSameAnswers(const Document& first, const Document& second) {
    return first.graph == second.graph && first.corpus == second.corpus && first.recipe == second.recipe;
}

}  // namespace

OutputsPanel::OutputsPanel(Workspace& workspace)
    : Panel("image"),
      m_workspace(workspace),
      m_strip(new QListWidget),
      m_view(new ExhibitView),
      m_figures(new ElidedLabel),
      m_layers(new Table("sampleLayers")) {
    m_strip->setObjectName("sampleStrip");
    m_strip->setAccessibleName(tr("The samples that changed most"));
    m_strip->setIconSize(kThumbnail);
    m_strip->setTextElideMode(Qt::ElideMiddle);
    m_strip->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_layers->setAccessibleName(tr("The layers that damage this sample"));
    m_figures->setObjectName("taskFigures");
    for (QWidget* widget : std::initializer_list<QWidget*>{m_strip, m_view, m_layers})
        widget->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QLabel* legend = plainLabel();
    legend->setTextFormat(Qt::RichText);
    legend->setText(legendEntry("■", QColor(248, 80, 80), tr("lost")) +
                    legendEntry("■", QColor(250, 176, 20), tr("new")));
    setContent(column({row({{m_figures, 1}, legend}), {row({{m_strip, 4}, {m_view, 13}, {m_layers, 7}}), 1}}, 4));

    connect(&workspace, &Workspace::documentChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::opened, this, [this] {
        m_jobs.cancel();
        m_layerJobs.cancel();
        m_chosen.reset();
        m_shown.reset();
        m_exhibits.clear();
    });
    connect(m_strip, &QListWidget::currentRowChanged, this, &OutputsPanel::choose);
    connect(m_layers, &Table::picked, this, [this](const Names& nodes) { m_workspace.select({nodes}); });
    for (const JobRunner* jobs : {&m_jobs, &m_layerJobs}) {
        connect(jobs, &JobRunner::failed, this, [this](const Diagnostic& error) {
            m_problem = sentenceOf(error);
            invalidate();
        });
    }
}

QString OutputsPanel::refresh() {
    const Snapshot document = m_workspace.document();
    if (!document || !document->evaluation) return tr("Run the pipeline to see both models' answers side by side.");
    const Accuracy& accuracy = document->evaluation->accuracy;
    if (accuracy.samples == 0) return tr("Without data, the accuracy stays unmeasured.");
    if (!accuracy.task) return tr("The model's task is not clear. Choose it with the data, and run again.");
    if (document->corpus && !document->corpus->holdsFloatModel())
        return tr("The float model is too large to be run beside the quantized one.");
    m_figures->setFullText(figuresText(accuracy));
    if (!m_shown || !showsSameAnswers(*m_shown, *document)) fetch(document);
    if (!m_problem.isEmpty()) return m_problem;
    if (!m_exhibits.empty()) return {};
    return m_jobs.busy() ? tr("Running both models on the samples that changed most…")
                         : tr("The samples have changed on disk. Run the pipeline again.");
}

void OutputsPanel::fetch(const Snapshot& document) {
    m_shown = document;
    m_problem.clear();
    m_layerJobs.cancel();
    m_view->setEnabled(false);
    m_jobs.start({}, [this, document](const Context& context, const Post&) {
        return [this, exhibits = showOutputs(*document, context)] { list(exhibits); };
    });
}

void OutputsPanel::list(std::vector<Exhibit> exhibits) {
    const std::optional<size_t> chosen = m_chosen;
    m_strip->clear();
    m_exhibits = std::move(exhibits);
    int place = 0;
    for (const Exhibit& exhibit : m_exhibits) {
        if (exhibit.position == chosen) place = m_strip->count();
        auto* item = new QListWidgetItem(paneAsPixmap(exhibit.panes[1], 2 * kThumbnail),
                                         qs(exhibit.sample).simplified(), m_strip);
        item->setToolTip(plainTip(qs(exhibit.sample)));
    }
    m_view->setEnabled(true);
    m_strip->setCurrentRow(place);
    invalidate();
}

void OutputsPanel::choose(int place) {
    if (place < 0 || std::cmp_greater_equal(place, m_exhibits.size())) return;
    m_view->setExhibit(m_exhibits[place]);
    m_chosen = m_exhibits[place].position;
    listLayers({});
    m_layerJobs.start({}, [this, document = m_shown, position = *m_chosen](const Context& context, const Post&) {
        return [this, layers = measureLayersOn(*document, position, context)] { listLayers(layers); };
    });
}

void OutputsPanel::listLayers(std::vector<LayerError> layers) {
    std::ranges::stable_sort(layers, {}, [](const LayerError& layer) { return decibelCell(layer.aloneSnrDb).number; });
    std::vector<TableRow> rows;
    for (const LayerError& layer : layers)
        rows.push_back({layer.node, {{qs(layer.node)}, decibelCell(layer.aloneSnrDb)}});
    m_layers->setRows({tr("Layers that damage this sample"), tr("SNR")}, std::move(rows));
}

}  // namespace equant::ui
