#include "ui/wizard/model_page.h"

#include "core/data/description/model_folder.h"
#include "core/graph/model_file.h"
#include "ui/base/widgets.h"
#include "ui/graph/diagram.h"

#include <QFileInfo>
#include <QFormLayout>

namespace equant::ui {
namespace {

/// The model's operators for which the target has no integer kernel, each with its count.
Names operatorsInFloat(const ModelSummary& summary, const Target& target) {
    NameSet known{"If"};  // it computes nothing itself, and its branches are quantized
    for (const auto& [op, rule] : target.operators) {
        known.insert(op);
        known.insert(rule.fuses.begin(), rule.fuses.end());
    }
    Names names;
    for (const auto& [op, count] : summary.operators) {
        if (!known.contains(op)) names.push_back(fmt::format("{} ({})", op, count));
    }
    return names;
}

/// While a path is typed, it passes through many folders that hold no model.
Path modelAt(const Path& typed) try { return mainModelOf(typed).lexically_normal(); } catch (const std::exception&) {
    return {};
}

QString portsText(const std::vector<ValueInfo>& ports) {
    QStringList lines;
    for (const ValueInfo& port : ports)
        lines << qs(port.name) + ":  " + qs(typeName(port.type)) + ' ' + shapeText(port);
    return lines.mid(0, 8).join('\n') + (lines.size() > 8 ? "\n…" : "");
}

}  // namespace

ModelPage::ModelPage(Workspace& workspace)
    : WizardPage(workspace),
      m_file(new PathEdit(PathEdit::Kind::FolderOrFile, "modelFile", tr("ONNX model (*.onnx)"))),
      m_facts(column({})) {
    m_file->setHint(tr("An .onnx file, a folder that Optimum has exported, or a language model's checkpoint"));
    QPushButton* demo = button(tr("Use the demo"), "useDemo", this, [this] { Q_EMIT demoWanted(); });
    setLayout(column({row({{m_file, 1}, demo}), {scrolling(widgetOf(column({m_facts, Item::space()}, 6))), 1}}));
    m_typing.setSingleShot(true);
    m_typing.setInterval(300);
    connect(m_file, &PathEdit::edited, this, [this] {
        m_typing.start();
        Q_EMIT changed();
    });
    connect(&m_typing, &QTimer::timeout, this, &ModelPage::openTyped);
    connect(&workspace, &Workspace::opened, this, &ModelPage::enter);
    connect(&m_jobs, &JobRunner::failed, &workspace, &Workspace::failed);
}

void ModelPage::openTyped() {
    const Snapshot document = workspace().document();
    const Path model = modelAt(m_file->path());
    const bool isOpen = document && document->source.file == model;
    if (!isOpen && QFileInfo(fromPath(model)).isFile()) Q_EMIT openWanted(model);
    Q_EMIT changed();
}

void ModelPage::enter() {
    const Snapshot document = workspace().document();
    m_summary.reset();
    if (!document) return;
    if (modelAt(m_file->path()) != document->source.file) m_file->setPath(document->source.file);
    m_jobs.start({}, [this, document](const Context&, const Post&) {
        const ModelSummary summary = summarize(*document->original);
        const Target target = document->target.name.empty() ? loadTarget(targetNames().front()) : document->target;
        return [this, summary, inFloat = operatorsInFloat(summary, target)] { showSummary(summary, inFloat); };
    });
}

void ModelPage::showSummary(const ModelSummary& summary, const Names& floatOperators) {
    m_summary = summary;
    clearLayout(m_facts);
    auto* form = new QFormLayout;
    form->setHorizontalSpacing(24);
    form->addRow(tr("Inputs"), paragraph(portsText(summary.inputs)));
    form->addRow(tr("Outputs"), paragraph(portsText(summary.outputs)));
    form->addRow(tr("Size"),
                 paragraph(tr("%1, with %2 parameters")
                               .arg(bytesText(workspace().document()->source.bytes), countText(summary.parameters))));
    form->addRow(tr("Layers"),
                 paragraph(tr("%1 with weights, among %2 nodes").arg(summary.weightedLayers).arg(summary.nodes)));
    Names blocks;
    for (const auto& [block, count] : summary.blocks) blocks.push_back(fmt::format("{} ({})", block, count));
    if (!blocks.empty()) form->addRow(tr("Transformer blocks"), paragraph(joinedNames(blocks)));
    if (summary.macs > 0)
        form->addRow(tr("Work"), paragraph(tr("%1 multiplications for each sample").arg(countText(summary.macs))));
    form->addRow(tr("Stays in float"),
                 paragraph(floatOperators.empty() ? tr("Nothing: every operator here has an integer form.")
                                                  : joinedNames(floatOperators)));
    m_facts->addLayout(form);
    for (const Diagnostic& finding :
         isSafetensors(workspace().document()->source.file) ? Diagnostics() : summary.findings) {
        auto* banner = new Banner;
        m_facts->addWidget(banner);
        banner->say(finding.severity, sentenceOf(finding));
    }
    Q_EMIT changed();
}

QString ModelPage::refusal() const {
    const Snapshot document = workspace().document();
    if (m_file->path().empty()) return tr("Choose a model.");
    if (workspace().busy() || m_typing.isActive()) return tr("Opening the model…");
    if (!document || document->source.file != modelAt(m_file->path()))
        return tr("This is not a model that can be opened.");
    if (!m_summary) return tr("Opening the model…");
    const bool refused = std::ranges::count(m_summary->findings, Severity::Error, &Diagnostic::severity) > 0;
    return refused ? tr("This model can be inspected, but not quantized.") : QString();
}

}  // namespace equant::ui
