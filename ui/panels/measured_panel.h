#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QPushButton;

namespace equant::ui {

class Table;

/// A table of nodes that is filled only when the user asks for a measurement.
class MeasuredPanel : public Panel {
protected:
    MeasuredPanel(const QString& iconName, Workspace& workspace, Table* table);

    void arrange(QWidget* caption, QPushButton* measure, QPushButton* measureAgain);
    QString refresh() override;
    /// Why there is nothing to list, or empty if there is something.
    virtual QString whatIsMissing() const = 0;
    virtual void list(const Document& document) = 0;

    Workspace& m_workspace;
    Table* m_table;

private:
    QPushButton* m_measure = nullptr;
    QPushButton* m_measureAgain = nullptr;
    std::weak_ptr<const Document> m_listed;
};

}  // namespace equant::ui
