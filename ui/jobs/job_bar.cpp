#include "ui/jobs/job_bar.h"

#include "ui/base/widgets.h"

#include <QAction>
#include <QProgressBar>

namespace equant::ui {

JobBar::JobBar(JobRunner& runner)
    : m_runner(runner), m_activity(new ElidedLabel), m_timeLeft(plainLabel()), m_bar(new QProgressBar) {
    m_bar->setRange(0, 100);
    m_bar->setTextVisible(false);
    m_bar->setFixedSize(170, 10);
    auto* stop = new QAction(icon("stop", Hue::Red), tr("Stop"), this);
    connect(stop, &QAction::triggered, &runner, &JobRunner::cancel);
    QToolButton* stopButton = toolButton(stop);
    stopButton->setObjectName("stopJob");
    stopButton->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    setLayout(row({{m_activity, 1}, m_timeLeft, m_bar, stopButton}));

    QSizePolicy policy = sizePolicy();
    policy.setRetainSizeWhenHidden(true);  // or everything around it would jump with each job
    setSizePolicy(policy);
    hide();
    connect(&runner, &JobRunner::started, this, &JobBar::follow);
    connect(&runner, &JobRunner::progressed, this, &JobBar::follow);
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
    m_bar->setValue(int(progress.fraction * 100));
    setVisible(m_runner.busy());
}

}  // namespace equant::ui
