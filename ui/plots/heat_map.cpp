#include "ui/plots/heat_map.h"

#include "ui/base/text.h"
#include "ui/base/theme.h"

#include <QHelpEvent>
#include <QPainter>
#include <QToolTip>

namespace equant::ui {
namespace {

void keepLarger(float& cell, float value) {
    if (!(std::abs(cell) >= std::abs(value))) cell = value;
}

HeatMap::Values withReach(HeatMap::Values values) {
    for (const float cell : values.cells)
        values.reach = std::isfinite(cell) ? std::max(values.reach, std::abs(cell)) : values.reach;
    return values;
}

}  // namespace

HeatMap::HeatMap(const QString& name) {
    setObjectName(name);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setMinimumSize(90, 90);
}

void HeatMap::setValues(Values values, const QString& caption) {
    m_values = std::move(values);
    m_caption = caption;
    setAccessibleName(caption);
    constexpr int kShades = 127;
    const QColor paper = palette().base().color();
    QList<QRgb> shades;
    for (int i = -kShades; i <= kShades; ++i)
        shades << blend(paper, colour(i < 0 ? Hue::Blue : Hue::Red), std::sqrt(std::abs(i) / double(kShades))).rgb();
    shades << palette().window().color().rgb();
    m_image = QImage(m_values.width, int(m_values.cells.size()) / std::max(m_values.width, 1), QImage::Format_Indexed8);
    m_image.setColorTable(shades);
    for (int y = 0; y < m_image.height(); ++y) {
        for (int x = 0; x < m_image.width(); ++x) {
            const float share = m_values.cells[y * m_values.width + x] / std::max(m_values.reach, 1e-30F);
            m_image.scanLine(y)[x] =
                std::isnan(share) ? 2 * kShades + 1 : kShades + std::lround(kShades * std::clamp(share, -1.F, 1.F));
        }
    }
    update();
}

QRect HeatMap::pictureArea() const {
    const QRect room = rect().adjusted(2, 2, -2, -fontMetrics().height() - 4);
    QRect area(QPoint(), m_values.keepsShape ? m_image.size().scaled(room.size(), Qt::KeepAspectRatio) : room.size());
    area.moveCenter(room.center());
    return area;
}

void HeatMap::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (!m_image.isNull()) painter.drawImage(pictureArea(), m_image);
    painter.drawText(rect(), Qt::AlignHCenter | (m_image.isNull() ? Qt::AlignVCenter : Qt::AlignBottom),
                     fontMetrics().elidedText(m_caption, Qt::ElideRight, width()));
}

bool HeatMap::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    QString text = m_caption;
    if (const QRect area = pictureArea(); !m_image.isNull() && area.contains(help->pos())) {
        const QPoint at = help->pos() - area.topLeft();
        const float cell = m_values.cells.at(at.y() * m_image.height() / area.height() * m_values.width +
                                             at.x() * m_values.width / area.width());
        if (!std::isnan(cell)) text += '\n' + significant(cell);
    }
    QToolTip::showText(help->globalPos(), plainTip(text), this);
    return true;
}

HeatMap::Values overviewOf(std::span<const float> values, size_t rows) {
    const size_t columns = values.size() / std::max<size_t>(rows, 1);
    const size_t height = std::min<size_t>(rows, 256);
    const size_t width = std::min<size_t>(columns, 512);
    HeatMap::Values overview{int(width), std::vector<float>(width * height, NAN)};
    for (size_t y = 0; y < rows; ++y) {
        for (size_t x = 0; x < columns; ++x)
            keepLarger(overview.cells[y * height / rows * width + x * width / columns], values[y * columns + x]);
    }
    return withReach(std::move(overview));
}

HeatMap::Values tilesOf(std::span<const float> planes, size_t height, size_t width) {
    constexpr size_t kInARow = 4;
    constexpr size_t kLongestSide = 128;
    const size_t count = planes.size() / (height * width);
    const size_t step = (std::max(height, width) - 1) / kLongestSide + 1;
    const size_t tileWidth = (width - 1) / step + 2;
    const size_t tileHeight = (height - 1) / step + 2;
    const size_t across = std::min(count, kInARow) * tileWidth;
    HeatMap::Values tiles{int(across), std::vector<float>(across * ((count - 1) / kInARow + 1) * tileHeight, NAN), 0,
                          true};
    for (size_t i = 0; i < planes.size(); ++i) {
        const size_t plane = i / (height * width);
        keepLarger(tiles.cells[(plane / kInARow * tileHeight + i / width % height / step) * across +
                               plane % kInARow * tileWidth + i % width / step],
                   planes[i]);
    }
    return withReach(std::move(tiles));
}

}  // namespace equant::ui
