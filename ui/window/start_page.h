#pragma once

#include "ui/workspace/workspace.h"

#include <QWidget>

class QBoxLayout;

namespace equant::ui {

/// What the window shows while nothing is open: the ways to begin, recent files, and work that a crash left.
class StartPage : public QWidget {
    Q_OBJECT
public:
    /// Each action becomes a large button, which its status tip explains.
    StartPage(Workspace& workspace, const QList<QAction*>& beginnings);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void list();

    Workspace& m_workspace;
    QBoxLayout* m_orphans;
    QBoxLayout* m_recent;
};

}  // namespace equant::ui
