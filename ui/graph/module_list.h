#pragma once

#include "ui/graph/overlay.h"

#include <QTreeWidget>

namespace equant::ui {

/// The diagram's modules as a tree, each with its worst error and its summed time.
class ModuleList : public QTreeWidget {
    Q_OBJECT

public:
    ModuleList();
    void list(std::shared_ptr<const Diagram> diagram, const Document& document);

Q_SIGNALS:
    void picked(const equant::ui::Selection& selection);
    void folded(const std::string& path, bool isOpen);

private:
    [[nodiscard]] const Module& moduleOf(const QTreeWidgetItem* item) const;
    [[nodiscard]] Names nodesOf(const Module& module) const;
    void addChildren(QTreeWidgetItem* parent, const Module& module, const ModuleFigures& figures,
                     const std::string& chosen);

    std::shared_ptr<const Diagram> m_diagram;
};

}  // namespace equant::ui
