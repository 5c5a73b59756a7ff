#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QListWidget;
class QPushButton;

namespace equant::ui {

/// The edits that were made, each of which can be switched off or removed.
class EditsPanel : public Panel {
    Q_OBJECT

public:
    explicit EditsPanel(Workspace& workspace);

protected:
    QString refresh() override;

private:
    Workspace& m_workspace;
    QListWidget* m_list;
    QPushButton* m_remove;
};

}  // namespace equant::ui
