#pragma once

#include "ui/workspace/workspace.h"

#include <QMainWindow>

namespace equant::ui {

class GraphPanel;
class PipelinePanel;

/// The graph with the docks around it. It is a main window only so that it can hold docks.
class Workbench : public QMainWindow {
    Q_OBJECT
public:
    explicit Workbench(Workspace& workspace);

    [[nodiscard]] GraphPanel* graph() const { return m_graph; }
    [[nodiscard]] PipelinePanel* pipeline() const { return m_pipeline; }
    /// One action for each dock, which brings it to the front and gives it the keyboard.
    [[nodiscard]] const QList<QAction*>& dockActions() const { return m_dockActions; }
    void reveal(const QString& dockName);
    void resetLayout();
    void saveLayout() const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    void addDock(const QString& name, const QString& title, Qt::DockWidgetArea area, QWidget* content,
                 const QString& iconName = {});
    /// Makes tabs of the docks of each side, and returns the first of each.
    std::map<Qt::DockWidgetArea, QDockWidget*> stackDocks();

    GraphPanel* m_graph;
    PipelinePanel* m_pipeline;
    std::vector<std::pair<QDockWidget*, Qt::DockWidgetArea>> m_docks;
    QList<QAction*> m_dockActions;
    bool m_arranged = false;
};

}  // namespace equant::ui
