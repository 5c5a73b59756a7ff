#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QPushButton;

namespace equant::ui {

class ElidedLabel;
class Table;

/// Each node's measured time, in the float model and in the quantized one.
class TimePanel : public Panel {
    Q_OBJECT
public:
    explicit TimePanel(Workspace& workspace);

protected:
    QString refresh() override;

private:
    void list(const Document& document);

    Workspace& m_workspace;
    Table* m_table;
    ElidedLabel* m_caption;
    QPushButton* m_measure;
    QPushButton* m_measureAgain;
    std::weak_ptr<const Document> m_listed;
};

}  // namespace equant::ui
