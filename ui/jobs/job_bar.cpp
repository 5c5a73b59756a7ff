#include "ui/jobs/job_bar.h"

#include "ui/base/widgets.h"

#include <QProgressBar>

namespace equant::ui {
namespace {

QToolButton* jobButton(const QIcon& picture, const QString& text, const QString& name) {
    auto* result = new QToolButton;
    result->setIcon(picture);
    result->setText(text);
    result->setObjectName(name);
    result->setAutoRaise(true);
    result->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    return result;
}

}  // namespace

JobBar::JobBar(JobRunner& runner)
    : m_runner(runner),
      m_activity(new ElidedLabel),
      m_timeLeft(plainLabel()),
      m_bar(new QProgressBar),
      m_finish(jobButton(icon("done", Hue::Green), tr("Stop and keep the best so far"), "finishJob")) {
    m_bar->setRange(0, 100);
    m_bar->setTextVisible(false);
    m_bar->setFixedSize(170, 10);
    QToolButton* stop = jobButton(icon("stop", Hue::Red), tr("Stop"), "stopJob");
    stop->setToolTip(tr("Stops the job, and changes nothing."));
    connect(stop, &QToolButton::clicked, &runner, &JobRunner::cancel);
    connect(m_finish, &QToolButton::clicked, &runner, &JobRunner::finish);
    setLayout(row({{m_activity, 1}, m_timeLeft, m_bar, m_finish, stop}));
    m_finish->hide();

    QSizePolicy policy = sizePolicy();
    policy.setRetainSizeWhenHidden(true);  // or everything around it would jump with each job
    setSizePolicy(policy);
    hide();
    connect(&runner, &JobRunner::started, this, &JobBar::follow);
    connect(&runner, &JobRunner::progressed, this, &JobBar::follow);
    connect(&runner, &JobRunner::canFinishChanged, this, &JobBar::follow);
    connect(&runner, &JobRunner::ended, this, &JobBar::follow);
}

void JobBar::follow() {
    const JobProgress& progress = m_runner.progress();
    QStringList parts{m_runner.title(), translated(progress.activity), qs(progress.node)};
    parts.removeAll(QString());
    parts.removeDuplicates();
    m_activity->setFullText(parts.join("  ·  "));
    m_timeLeft->setText(progress.secondsLeft ? tr("about %1 left").arg(durationText(std::ceil(*progress.secondsLeft)))
                                             : QString());
    if (m_runner.isFinishing()) m_timeLeft->setText(tr("Finishing…"));
    m_finish->setVisible(m_runner.canFinish() || m_runner.isFinishing());
    m_finish->setEnabled(m_runner.canFinish());
    m_bar->setValue(int(progress.fraction * 100));
    setVisible(m_runner.busy());
}

}  // namespace equant::ui
