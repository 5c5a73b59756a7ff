#include "ui/wizard/wizard.h"

#include "ui/base/names.h"
#include "ui/base/widgets.h"
#include "ui/jobs/job_bar.h"
#include "ui/wizard/data_page.h"
#include "ui/wizard/effort_page.h"
#include "ui/wizard/export_page.h"
#include "ui/wizard/model_page.h"
#include "ui/wizard/review_page.h"
#include "ui/wizard/run_page.h"
#include "ui/wizard/target_page.h"

#include <QKeyEvent>
#include <QListWidget>
#include <QStackedWidget>
#include <QTimer>

namespace equant::ui {

Wizard::Wizard(Workspace& workspace, QWidget* parent)
    : QDialog(parent),
      m_workspace(workspace),
      m_contents(new QListWidget),
      m_pages(new QStackedWidget),
      m_title(heading({}, 1.5)),
      m_explanation(mutedLabel()),
      m_refusal(mutedLabel()),
      m_problem(new Banner),
      m_back(button(tr("Back"), "back", this, [this] { turnTo(page() == Review ? Effort : page() - 1); })),
      m_next(button({}, "next", this, [this] { next(); })),
      m_export(new ExportPage(workspace)) {
    setWindowTitle(tr("Quantize a model"));
    auto* model = new ModelPage(workspace);
    auto* samples = new DataPage(workspace);
    auto* review = new ReviewPage(workspace);
    addPage(model, tr("Model"),
            tr("Quantizing stores a model's numbers as small integers, which makes it smaller and often faster."));
    addPage(samples, tr("Data"),
            tr("Samples show which values occur inside the model, so they must be prepared just as in training."));
    addPage(new TargetPage(workspace), tr("Target"),
            tr("Where will the model run? Each runtime has its own rules for quantized models."));
    addPage(new EffortPage(workspace, *samples), tr("Effort and goal"),
            tr("More effort keeps more accuracy, and takes longer."));
    addPage(new RunPage(workspace), tr("Run"),
            tr("Each step is judged as it ends, and rolled back if it did not help."));
    addPage(
        review, tr("Review"),
        tr("Choose the model to export. A higher signal-to-noise ratio (SNR) means a closer match to the float one."));
    addPage(m_export, tr("Export"), tr("The file is loaded back and measured before it gets its name."));
    connect(model, &ModelPage::openWanted, this, &Wizard::openWanted);
    connect(model, &ModelPage::demoWanted, this, &Wizard::demoWanted);
    connect(review, &ReviewPage::fixStarted, this, [this] { turnTo(Run); });

    m_contents->setFixedWidth(std::max(fontMetrics().averageCharWidth() * 20, m_contents->sizeHintForColumn(0) + 24));
    m_contents->setFrameShape(QFrame::NoFrame);
    m_contents->setObjectName("wizardSteps");
    m_contents->setAccessibleName(tr("Steps"));
    connect(m_contents, &QListWidget::currentRowChanged, this, [this](int step) {
        if (step >= 0 && step != page()) turnTo(step);
    });
    m_contents->setSpacing(6);
    m_refusal->setObjectName("refusal");
    m_refusal->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_problem->setObjectName("wizardProblem");
    m_next->setDefault(true);
    QPushButton* leave = button(tr("Close"), "leave", this, [this] { reject(); });
    QBoxLayout* body = column({m_title,
                               m_explanation,
                               m_problem,
                               {m_pages, 1},
                               new JobBar(workspace.jobs()),
                               row({leave, {m_refusal, 1}, m_back, m_next})},
                              14);
    setLayout(row({m_contents, {body, 1}}));
    resize(1020, 670);

    connect(&workspace, &Workspace::stateChanged, this, [this] {
        if (m_workspace.busy()) m_problem->hide();
        follow();
    });
    connect(&workspace, &Workspace::failed, this,
            [this](const Diagnostic& error) { m_problem->say(Severity::Error, sentenceOf(error)); });
    turnTo(Model);
}

void Wizard::addPage(WizardPage* content, const QString& name, const QString& explanation) {
    content->setAccessibleName(name);
    content->setAccessibleDescription(explanation);
    nameForScreenReaders(*content, name);
    m_pages->addWidget(content);
    m_contents->addItem(QString("%1   %2").arg(m_pages->count()).arg(name));
    connect(content, &WizardPage::changed, this, &Wizard::follow);
}

Wizard::Page Wizard::page() const { return Page(m_pages->currentIndex()); }
WizardPage* Wizard::current() const { return static_cast<WizardPage*>(m_pages->currentWidget()); }

void Wizard::turnTo(int index) {
    m_pages->setCurrentIndex(index);
    m_contents->item(index)->setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable);
    m_contents->setCurrentRow(index);
    m_title->setText(current()->accessibleName());
    m_explanation->setText(current()->accessibleDescription());
    m_problem->hide();
    current()->enter();
    follow();
    // Once the page is laid out.
    QTimer::singleShot(0, this, [this] {
        m_next->setFocus();
        if (page() != Run) focusFirstControl(*current());
    });
}

void Wizard::next() {
    if (page() != Export) return turnTo(page() + 1);
    if (m_export->isExported()) return accept();
    m_export->exportNow();
}

void Wizard::follow() {
    const QString refusal = current()->refusal();
    m_refusal->setText(refusal);
    // The finished steps lead back. The Run page would start the run again.
    for (int step = 0; step < m_contents->count(); ++step) {
        const bool isOpen = step == page() || (step < page() && step != Run && !m_workspace.busy());
        m_contents->item(step)->setFlags(isOpen ? Qt::ItemIsEnabled | Qt::ItemIsSelectable : Qt::NoItemFlags);
    }
    m_contents->setCurrentRow(page());
    m_next->setEnabled(refusal.isEmpty());
    m_back->setEnabled(page() != Model && !m_workspace.busy());
    m_next->setText(page() != Export ? tr("Next") : (m_export->isExported() ? tr("Open in the studio") : tr("Export")));
}

void Wizard::keyPressEvent(QKeyEvent* event) {
    // Beyond the first page, there is too much to lose to one key.
    if (event->key() != Qt::Key_Escape || page() == Model) return QDialog::keyPressEvent(event);
    if (m_workspace.busy()) m_workspace.jobs().cancel();
}

void Wizard::reject() {
    if (m_workspace.busy()) m_workspace.jobs().cancel();
    QDialog::reject();
}

}  // namespace equant::ui
