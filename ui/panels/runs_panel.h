#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QPushButton;

namespace equant::ui {

class Table;

/// The current result beside those of earlier runs.
class RunsPanel : public Panel {
    Q_OBJECT
public:
    explicit RunsPanel(Workspace& workspace);

protected:
    QString refresh() override;

private:
    void compare(const RunRecord& first, const RunRecord& second, const Names& numbers);

    Workspace& m_workspace;
    Table* m_table;
    Table* m_differences;
    QPushButton* m_reuse;
    std::vector<RunRecord> m_runs;
    size_t m_picked = 0;
};

}  // namespace equant::ui
