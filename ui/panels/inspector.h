#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QTextBrowser;

namespace equant::ui {

/// All that is known of the selected node or tensor, or of the model while nothing is selected.
class Inspector : public Panel {
    Q_OBJECT
public:
    explicit Inspector(Workspace& workspace);

protected:
    QString refresh() override;

private:
    Workspace& m_workspace;
    QTextBrowser* m_text;
    std::vector<Selection> m_links;
    Selection m_shown;
    JobRunner m_jobs;
};

}  // namespace equant::ui
