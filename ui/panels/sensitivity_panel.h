#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QPushButton;

namespace equant::ui {

class Table;

/// The quantizers, ranked by what each does to the model's output.
class SensitivityPanel : public Panel {
    Q_OBJECT
public:
    explicit SensitivityPanel(Workspace& workspace);

protected:
    QString refresh() override;

private:
    void list(const Document& document);

    Workspace& m_workspace;
    Table* m_table;
    QPushButton* m_measure;
    QPushButton* m_measureAgain;
    std::weak_ptr<const Document> m_listed;
};

}  // namespace equant::ui
