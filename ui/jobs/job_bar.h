#pragma once

#include "ui/jobs/job_runner.h"

#include <QWidget>

class QLabel;
class QProgressBar;
class QToolButton;

namespace equant::ui {

class ElidedLabel;

/// What a runner is doing, how far it is, the time left, and buttons to stop it. Hidden while there is no job.
class JobBar : public QWidget {
    Q_OBJECT
public:
    explicit JobBar(JobRunner& runner);

private:
    void follow();

    JobRunner& m_runner;
    ElidedLabel* m_activity;
    QLabel* m_timeLeft;
    QProgressBar* m_bar;
    QToolButton* m_finish;
};

}  // namespace equant::ui
