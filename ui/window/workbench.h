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
    /// One action for each view, which brings it to the front and gives it the keyboard.
    [[nodiscard]] const QList<QAction*>& viewActions() const { return m_viewActions; }

    void reveal(const QString& view);
    /// Gives all the room to the dock that has the keyboard, or else to the graph; or gives it back.
    void toggleMaximized();
    void resetLayout();
    void saveLayout() const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct View {
        QString name;
        QString title;
        QWidget* content;
        QString iconName;
    };

    /// Several views become tabs within it.
    void addDock(const QString& title, Qt::DockWidgetArea area, const std::vector<View>& views);
    void addViewAction(const View& view);
    /// Makes tabs of the docks of each side, and returns the first of each.
    std::map<Qt::DockWidgetArea, QDockWidget*> stackDocks();

    GraphPanel* m_graph;
    PipelinePanel* m_pipeline;
    std::vector<std::pair<QDockWidget*, Qt::DockWidgetArea>> m_docks;
    QList<QAction*> m_viewActions;
    std::map<QString, QWidget*> m_views;
    QByteArray m_beforeMaximizing;
    bool m_arranged = false;
};

}  // namespace equant::ui
