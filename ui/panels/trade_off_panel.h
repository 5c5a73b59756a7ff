#pragma once

#include "ui/base/panel.h"
#include "ui/plots/trade_off_chart.h"
#include "ui/workspace/workspace.h"

class QComboBox;
class QPushButton;

namespace equant::ui {

class Chart;
class ElidedLabel;
class Table;

/// The variants that the search for a goal has run, as they come in, and the way to adopt one.
class TradeOffPanel : public Panel {
    Q_OBJECT
public:
    explicit TradeOffPanel(Workspace& workspace);

protected:
    QString refresh() override;

private:
    [[nodiscard]] bool isLive() const;
    [[nodiscard]] TradeOffView currentView() const;
    [[nodiscard]] QString reasonForNoPoints() const;
    [[nodiscard]] QString caption() const;
    [[nodiscard]] bool canAdopt() const;
    void pick(const std::string& key);
    void adopt();
    void listPoints();
    void showSelected();

    Workspace& m_workspace;
    Chart* m_chart;
    Table* m_points;
    Table* m_widenings;
    ElidedLabel* m_caption;
    ElidedLabel* m_selectedTitle;
    QComboBox* m_yardstick;
    QComboBox* m_axis;
    QPushButton* m_adopt;
    TradeOffView m_view;
    /// The user's choice, by its widenings, since a running search renumbers the points.
    std::optional<std::vector<Widening>> m_picked;
};

}  // namespace equant::ui
