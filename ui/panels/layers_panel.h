#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

namespace equant::ui {

class Chart;
class Table;

/// Each layer's error, as a table and along the depth of the network.
class LayersPanel : public Panel {
    Q_OBJECT
public:
    explicit LayersPanel(Workspace& workspace);
    void saveCsv(const Path& file);

protected:
    QString refresh() override;

private:
    Workspace& m_workspace;
    Table* m_table;
    Chart* m_depth;
    std::weak_ptr<const Document> m_listed;
};

}  // namespace equant::ui
