#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

namespace equant::ui {

/// What the user should know, in plain words, each with its fix where there is one.
class FindingsPanel : public Panel {
    Q_OBJECT
public:
    explicit FindingsPanel(Workspace& workspace);

Q_SIGNALS:
    /// A fix has changed the draft, and its run has begun.
    void fixStarted();

protected:
    QString refresh() override;

private:
    void addCard(Severity severity, const QString& text, const Names& nodes, QWidget* action);

    Workspace& m_workspace;
    QBoxLayout* m_cards;
};

}  // namespace equant::ui
