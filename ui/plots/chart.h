#pragma once

#include "ui/plots/chart_data.h"

#include <QWidget>

class QCPItemStraightLine;
class QCustomPlot;
class QLabel;

namespace equant::ui {

/// Draws ChartData with QCustomPlot, in the theme's colours. The wheel zooms, dragging pans, and a double
/// click shows everything again.
class Chart : public QWidget {
    Q_OBJECT
public:
    explicit Chart(const QString& name);

    void setData(ChartData data);
    /// Shows a sentence in place of the plot.
    void setHint(const QString& hint);
    [[nodiscard]] const ChartData& shown() const { return m_data; }
    /// The widget that takes the mouse, and where an x or a point lies in it.
    [[nodiscard]] QWidget* canvas() const;
    [[nodiscard]] QPoint placeOf(double x) const;
    [[nodiscard]] QPoint placeOf(QPointF point) const;

Q_SIGNALS:
    void picked(const std::string& key);
    void handlesMoved(double low, double high);
    void handlesDropped(double low, double high);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void changeEvent(QEvent* event) override;
    /// The arrow keys pick the thing beside the marked one.
    void keyPressEvent(QKeyEvent* event) override;

private:
    void redraw();
    void styleAxes();
    void addSeries(const Series& series);
    void addLevels(const Series& series);
    void addWhiskers(const Series& series);
    QCPItemStraightLine* addUpright(double x, const QPen& pen);
    void frameData();
    /// A place in the data's keys.
    [[nodiscard]] std::optional<size_t> thingAt(QPointF pixel) const;
    [[nodiscard]] QString tipAt(QPointF pixel) const;
    [[nodiscard]] int handleAt(double pixel) const;
    bool handleMouse(const QMouseEvent& event);

    ChartData m_data;
    QCustomPlot* m_plot;
    QLabel* m_legend;
    QLabel* m_hint;
    std::array<QCPItemStraightLine*, 2> m_handles{};
    int m_dragged = -1;
    bool m_zoomed = false;
    QPointF m_pressed;
};

}  // namespace equant::ui
