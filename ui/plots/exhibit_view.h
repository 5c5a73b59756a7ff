#pragma once

#include "core/tasks/exhibit.h"

#include <QWidget>

class QBoxLayout;
class QSlider;

namespace equant::ui {

/// A pane's picture with its boxes, or its wave, as large as fits. Null if it has neither.
QPixmap paneAsPixmap(const Pane& pane, QSize size);
QString plainTextOf(const Pane& pane);

/// The panes of one sample, side by side.
class ExhibitView : public QWidget {
    Q_OBJECT

public:
    ExhibitView();
    void setExhibit(const Exhibit& exhibit);

private:
    QBoxLayout* m_panes;
    QSlider* m_threshold;
};

}  // namespace equant::ui
