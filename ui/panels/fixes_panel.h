#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QPushButton;

namespace equant::ui {

/// What to do next: the layers that harm the output most, each with its cause and a measured fix.
class FixesPanel : public Panel {
    Q_OBJECT

public:
    explicit FixesPanel(Workspace& workspace);

Q_SIGNALS:
    void searchWanted();

protected:
    QString refresh() override;

private:
    void addCard(const Remedy& remedy, const QString& layer);

    Workspace& m_workspace;
    QBoxLayout* m_cards;
    QPushButton* m_search;
};

}  // namespace equant::ui
