#pragma once

#include "ui/workspace/workspace.h"

class QAction;
class QMenu;

namespace equant::ui {

/// The what-if edits of the selection, for menus, the tool bar and context menus.
class EditActions : public QObject {
    Q_OBJECT
public:
    EditActions(Workspace& workspace, QWidget* parent);

    [[nodiscard]] QList<QAction*> forToolBar() const { return {m_keepFloat, m_restore, m_equalize, m_split}; }
    [[nodiscard]] QList<QAction*> forSelection() const;
    [[nodiscard]] QList<QAction*> forWholeGraph() const { return {m_dequantizeAll, m_restoreAll}; }

private:
    QAction* add(const QString& name, const QString& text, std::function<Edit()> makeEdit);
    struct Subjects {
        Names nodes;
        Names tensors;
    };
    [[nodiscard]] Subjects selected() const;
    void follow();

    Workspace& m_workspace;
    QAction* m_keepFloat;
    QAction* m_restore;
    QAction* m_equalize;
    QAction* m_split;
    QAction* m_dequantizeAll;
    QAction* m_restoreAll;
    QMenu* m_weights;
    QMenu* m_activations;
    QMenu* m_calibrators;
};

}  // namespace equant::ui
