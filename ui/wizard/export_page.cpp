#include "ui/wizard/export_page.h"

#include "core/engine/folders.h"
#include "core/spelling/spellings.h"
#include "ui/base/widgets.h"

#include <QAction>
#include <QClipboard>
#include <QFileInfo>
#include <QGuiApplication>
#include <QPlainTextEdit>
#include "core/report/usage.h"

namespace equant::ui {

ExportPage::ExportPage(Workspace& workspace)
    : WizardPage(workspace),
      m_output(new PathEdit(PathEdit::Kind::NewFile, "output", tr("ONNX model (*.onnx)"))),
      m_details(column({})),
      m_report(button(tr("Also write a report"), "writeReport", this,
                      [this] { this->workspace().saveReport(m_output->path().replace_extension(".html")); })) {
    setLayout(column({row({{m_output, 1}, m_report}), {m_details, 1}}));
    connect(m_output, &PathEdit::edited, this, &ExportPage::follow);
    connect(&workspace, &Workspace::stateChanged, this, &ExportPage::follow);
    connect(&workspace, &Workspace::wrote, this, [this](const QString& file) {
        if (isVisible() && !m_written.contains(file)) m_written << file;
        follow();
    });
}

void ExportPage::enter() {
    const Path& model = workspace().document()->source.file;
    const Path folder = folderAround(model);
    if (std::exchange(m_suggestedFor, model) != model)
        m_output->setPath(folder.empty() ? Path(model).replace_extension(".quantized.onnx")
                                         : Path(folder) += "-quantized");
    m_written.clear();
    follow();
}

Path ExportPage::recipeFile() const { return m_output->path().replace_extension(".recipe.json"); }

bool ExportPage::writesFolder() const {
    return extensionOf(m_output->path()) != ".onnx" && !folderAround(workspace().document()->source.file).empty();
}

bool ExportPage::isExported() const {
    const Snapshot document = workspace().document();
    if (!document || document->exportedFiles.empty()) return false;
    const Path& model = document->source.file;
    return document->exportedFiles.front() ==
           (writesFolder() ? m_output->path() / placeInExport(model, folderAround(model)) : m_output->path());
}

void ExportPage::exportNow() {
    m_written.clear();
    if (cli::needsRecipeFile(workspace().document()->recipe)) workspace().saveRecipe(recipeFile());
    workspace().exportModel(m_output->path());
}

QString ExportPage::refusal() const {
    const Path output = m_output->path();
    if (workspace().busy()) return tr("Writing and verifying…");
    if (extensionOf(output) != ".onnx" && !writesFolder()) return tr("Name a file that ends in .onnx.");
    if (isSameFile(output, workspace().document()->source.file)) return tr("That would overwrite the float model.");
    const QFileInfo folder(fromPath(output.parent_path()));
    return folder.isDir() && folder.isWritable() ? QString() : tr("That folder does not exist, or cannot be written.");
}

void ExportPage::addCode(const QString& title, const QString& name, const QString& code) {
    auto* text = new QPlainTextEdit(code);
    text->setObjectName(name);
    text->setReadOnly(true);
    text->setFont(QFont("Monospace", font().pointSize()));
    auto* copy = new QAction(icon("copy"), tr("Copy"), text);
    connect(copy, &QAction::triggered, this, [code] { QGuiApplication::clipboard()->setText(code); });
    m_details->addLayout(row({{heading(title), 1}, toolButton(copy)}));
    m_details->addWidget(text, 1);
}

void ExportPage::follow() {
    if (!isVisible() || !workspace().canEdit()) return;
    const Document& document = *workspace().document();
    clearLayout(m_details);
    m_report->setEnabled(isExported() && !workspace().busy());
    auto* state = new Banner;
    m_details->addWidget(state);
    if (isExported()) {
        QStringList files;
        for (const Path& file : document.exportedFiles) files << fromPath(file);
        files << m_written;
        files.removeDuplicates();
        state->say(Severity::Note, tr("Written:") + '\n' + files.join('\n'));
        addCode(tr("How to load it"), "usage", qs(usageOf(document)));
    } else if (QFileInfo(fromPath(m_output->path())).isFile()) {
        state->say(Severity::Warning, tr("This file exists, and will be replaced."));
    }
    addCode(
        tr("The same from the command line"), "commandLine",
        qs(cli::commandLine(document.recipe, writesFolder() ? folderAround(document.source.file) : document.source.file,
                            m_output->path(), recipeFile())));
    if (!isExported()) m_details->addStretch(2);
    Q_EMIT changed();
}

}  // namespace equant::ui
