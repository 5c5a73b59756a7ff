#pragma once

#include "ui/graph/graph_view.h"
#include "ui/workspace/workspace.h"

class QComboBox;
class QLabel;
class QPushButton;

namespace equant::ui {

class ElidedLabel;
class GraphSearch;
class ModuleList;

/// The workspace's graph, with its tools, its legend, and the way into the bodies of control flow.
class GraphPanel : public QWidget {
    Q_OBJECT
public:
    explicit GraphPanel(Workspace& workspace);

    [[nodiscard]] GraphView* view() const { return m_view; }
    /// For the window's View menu.
    [[nodiscard]] const QList<QAction*>& menuActions() const { return m_menuActions; }
    void setOverlay(Overlay overlay);
    void saveImage(const Path& file);

protected:
    void changeEvent(QEvent* event) override;

private:
    QLayout* makeTools();
    void followDocument();
    void followSelection();
    void setOpen(NameSet open);
    void unfoldToSelection();
    /// Folds the innermost open module around the selection, or else leaves the body.
    void leave();
    void enter(const std::string& node);
    void showScope(const Scope& scope, bool keepPlace);
    void present(const std::shared_ptr<const Diagram>& diagram, bool keepPlace);
    void redress();
    void offerToMeasure();
    [[nodiscard]] Dressing dressingFor(const Diagram& diagram);

    Workspace& m_workspace;
    GraphView* m_view;
    GraphSearch* m_search;
    ModuleList* m_modules;
    QComboBox* m_overlay;
    QPushButton* m_measure;
    ElidedLabel* m_place;
    QLabel* m_legend;
    QAction* m_leave = nullptr;
    QList<QAction*> m_menuActions;
    DiagramOptions m_options;
    Scope m_scope;  ///< shown, or being laid out
    JobRunner m_layouts;
};

}  // namespace equant::ui
