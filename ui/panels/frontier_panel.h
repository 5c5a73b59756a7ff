#pragma once

#include "ui/base/panel.h"
#include "ui/plots/frontier_chart.h"
#include "ui/workspace/workspace.h"

class QComboBox;
class QPushButton;
class QSlider;

namespace equant::ui {

class Chart;
class ChoiceDetails;
class ElidedLabel;
class Table;

/// All models that could be shipped, and the way to pick one.
class FrontierPanel : public Panel {
    Q_OBJECT
public:
    explicit FrontierPanel(Workspace& workspace);

protected:
    QString refresh() override;

private:
    [[nodiscard]] bool isLive() const { return m_workspace.live().fromStart; }
    [[nodiscard]] QString reasonForNoPoints() const;
    [[nodiscard]] QString caption() const;
    /// One point of the frontier becomes the model. Two choices are compared.
    void select(std::vector<size_t> places);
    void reuseRecipe();
    void list();
    void showSelected();

    Workspace& m_workspace;
    Chart* m_chart;
    Table* m_table;
    ChoiceDetails* m_details;
    ElidedLabel* m_caption;
    QSlider* m_slider;
    QComboBox* m_yardstick;
    QComboBox* m_axis;
    QPushButton* m_reuse;
    FrontierView m_view;
    std::vector<size_t> m_stops;  ///< of the slider: the frontier's points, from the least to the most accurate
};

}  // namespace equant::ui
