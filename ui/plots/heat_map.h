#pragma once

#include <QImage>
#include <QWidget>

#include <span>
#include <vector>

namespace equant::ui {

/// Values as a picture of rows and columns, in the theme's colours: blue below zero and red above it.
class HeatMap : public QWidget {
    Q_OBJECT

public:
    struct Values {
        int width = 0;
        std::vector<float> cells;  ///< NaN leaves a gap
        float reach = 0;           ///< the magnitude that gets the full colour
        bool keepsShape = false;   ///< its cells stay square
    };

    explicit HeatMap(const QString& name);
    void setValues(Values values, const QString& caption);
    [[nodiscard]] const Values& shown() const { return m_values; }

protected:
    void paintEvent(QPaintEvent* event) override;
    bool event(QEvent* event) override;

private:
    [[nodiscard]] QRect pictureArea() const;

    Values m_values;
    QString m_caption;
    QImage m_image;
};

/// A matrix of at most 256 by 512 cells. Each holds the value of the largest magnitude among those that it covers.
HeatMap::Values overviewOf(std::span<const float> values, size_t rows);
/// Planes side by side, in rows of four.
HeatMap::Values tilesOf(std::span<const float> planes, size_t height, size_t width);

}  // namespace equant::ui
