#pragma once

#include "ui/workspace/workspace.h"

#include <QWidget>

namespace equant::ui {

/// One page of the wizard. Pages keep nothing of their own: they edit the workspace's draft, so Back loses nothing.
class WizardPage : public QWidget {
    Q_OBJECT
public:
    explicit WizardPage(Workspace& workspace) : m_workspace(workspace) {}

    /// Called each time the page comes up.
    virtual void enter() {}
    /// Why the user cannot go on yet; empty if they can.
    [[nodiscard]] virtual QString refusal() const { return {}; }

Q_SIGNALS:
    void changed();

protected:
    [[nodiscard]] Workspace& workspace() const { return m_workspace; }

private:
    Workspace& m_workspace;
};

}  // namespace equant::ui
