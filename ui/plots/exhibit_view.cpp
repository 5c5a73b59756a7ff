#include "ui/plots/exhibit_view.h"

#include "ui/base/text.h"
#include "ui/base/theme.h"
#include "ui/base/widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QSlider>
#include <QTextEdit>
#include <QWheelEvent>
#include <ranges>

namespace equant::ui {
namespace {

/// They lie on photos, so they do not follow the theme.
QColor shadeOf(Mark mark) {
    return std::array{QColor(34, 197, 94), QColor(248, 80, 80), QColor(250, 176, 20)}.at(size_t(mark));
}

QRectF fittedInto(const Pane& pane, const QRectF& room) {
    if (!pane.picture) return room;
    const QSizeF size = QSizeF(pane.picture->width, pane.picture->height).scaled(room.size(), Qt::KeepAspectRatio);
    return {QPointF(room.center().x() - size.width() / 2, room.top()), size};
}

void paintBoxes(QPainter& painter, const Pane& pane, const QRectF& area, float leastScore) {
    QFont small = painter.font();
    small.setPointSizeF(small.pointSizeF() * 0.85);
    painter.setFont(small);
    for (const auto& [box, caption, mark] : pane.boxes | std::views::reverse) {
        if (box.score <= leastScore) continue;
        const auto at = [&](float x, float y) { return area.topLeft() + QPointF(x * area.width(), y * area.height()); };
        const QRectF frame =
            QRectF(at(box.left, box.top), at(box.right, box.bottom)).intersected(area.adjusted(1, 1, -1, -1));
        // The dashes tell a changed box apart without its colour.
        painter.setPen(QPen(shadeOf(mark), 2, mark == Mark::Same ? Qt::SolidLine : Qt::DashLine));
        painter.drawRect(frame);
        // A thumbnail has no room for them.
        if (caption.empty() || dynamic_cast<QWidget*>(painter.device()) == nullptr) continue;
        QRectF tag(frame.topLeft(),
                   QSizeF(painter.fontMetrics().horizontalAdvance(qs(caption)) + 6, painter.fontMetrics().height()));
        tag.moveRight(std::min(tag.right(), area.right()));
        painter.fillRect(tag, shadeOf(mark));
        painter.setPen(Qt::black);
        painter.drawText(tag, Qt::AlignCenter, qs(caption));
    }
}

void paintPane(QPainter& painter, const Pane& pane, const QRectF& area, float leastScore = kShownScore) {
    if (const std::optional<Image>& picture = pane.picture) {
        // A small picture shows its pixels, as the model has them.
        painter.setRenderHint(QPainter::SmoothPixmapTransform, picture->width * 3 > area.width());
        painter.drawImage(area, QImage(picture->pixels.data(), picture->width, picture->height,
                                       qsizetype(3) * picture->width, QImage::Format_RGB888));
        paintBoxes(painter, pane, area, leastScore);
    }
    QPolygonF wave;
    for (const float value : pane.wave)
        wave << QPointF(area.left() + area.width() * double(wave.size()) / double(pane.wave.size()),
                        area.center().y() - value * area.height() / 2);
    painter.setPen(colour(Hue::Blue));
    painter.drawPolyline(wave);
}

/// With a second pane, that one shows to the right of `cut`.
class PaneCanvas : public QWidget {
public:
    explicit PaneCanvas(Pane pane, std::optional<Pane> under = {})
        : m_pane(std::move(pane)), m_under(std::move(under)) {
        setMinimumSize(40, 40);
        setAccessibleName(translated(m_pane.title));
        setToolTip(ExhibitView::tr("The wheel zooms, dragging pans, and a double click shows everything."));
    }
    void setCut(double share) {
        m_cut = share;
        update();
    }

    void setLeastScore(float score) {
        m_leastScore = score;
        update();
    }

protected:
    void wheelEvent(QWheelEvent* event) override {
        const double zoom = std::clamp(m_zoom * std::pow(1.25, event->angleDelta().y() / 120.0), 1.0, 16.0);
        m_shift = zoom == 1 ? QPointF() : event->position() - (event->position() - m_shift) * zoom / m_zoom;
        m_zoom = zoom;
        update();
    }
    void mousePressEvent(QMouseEvent* event) override { m_held = event->position() - m_shift; }
    void mouseMoveEvent(QMouseEvent* event) override {
        if (m_zoom > 1) m_shift = event->position() - m_held;
        update();
    }
    void mouseDoubleClickEvent(QMouseEvent* /*event*/) override {
        m_zoom = 1;
        m_shift = {};
        update();
    }

    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        const QRectF whole = fittedInto(m_pane, rect());
        const QRectF area(whole.topLeft() * m_zoom + m_shift, whole.size() * m_zoom);
        paintPane(painter, m_pane, area, m_leastScore);
        if (!m_under) return;
        const double x = area.left() + m_cut * area.width();
        painter.setClipRect(QRectF(QPointF(x, area.top()), area.bottomRight()));
        paintPane(painter, *m_under, area);
        painter.fillRect(QRectF(x, area.top(), 2, area.height()), shadeOf(Mark::New));
    }

private:
    Pane m_pane;
    std::optional<Pane> m_under;
    double m_cut = 0.5;
    float m_leastScore = kShownScore;
    double m_zoom = 1;
    QPointF m_shift;
    QPointF m_held;
};

QWidget* markedText(const Pane& pane) {
    auto* view = new QTextEdit;
    view->setReadOnly(true);
    view->setFrameShape(QFrame::NoFrame);
    view->setAccessibleName(translated(pane.title));
    view->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QTextCursor cursor(view->document());
    for (const auto& [text, mark] : pane.text) {
        QTextCharFormat format;
        if (mark != Mark::Same) format.setBackground(blend(view->palette().base().color(), shadeOf(mark), 0.45));
        format.setFontUnderline(mark != Mark::Same);
        cursor.insertText(qs(text), format);
    }
    view->moveCursor(QTextCursor::Start);
    return view;
}

QLayout* sliderOver(const Pane& first, const Pane& second) {
    auto* canvas = new PaneCanvas(first, second);
    auto* slider = new QSlider(Qt::Horizontal);
    slider->setObjectName("beforeAfter");
    slider->setAccessibleName(ExhibitView::tr("Where the float picture ends and the quantized one begins"));
    slider->setRange(0, 100);
    slider->setValue(50);
    QObject::connect(slider, &QSlider::valueChanged, canvas, [canvas](int value) { canvas->setCut(value / 100.0); });
    return column(
        {row({heading(translated(first.title)), {slider, 1}, heading(translated(second.title))}), {canvas, 1}});
}

}  // namespace

QPixmap paneAsPixmap(const Pane& pane, QSize size) {
    if (!pane.picture && pane.wave.empty()) return {};
    QPixmap pixmap(size);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    QRectF area = fittedInto(pane, pixmap.rect());
    area.moveCenter(QRectF(pixmap.rect()).center());
    paintPane(painter, pane, area);
    return pixmap;
}

QString plainTextOf(const Pane& pane) {
    QString whole;
    for (const TextRun& run : pane.text) whole += qs(run.text);
    return whole.simplified();
}

ExhibitView::ExhibitView() : m_panes(row({})), m_threshold(new QSlider(Qt::Horizontal)) {
    QLabel* caption = plainLabel();
    m_threshold->setObjectName("scoreThreshold");
    m_threshold->setAccessibleName(tr("The least score of a box"));
    m_threshold->setRange(int(100 * kLowestShownScore), 95);
    connect(m_threshold, &QSlider::valueChanged, caption,
            [caption](int value) { caption->setText(tr("Score above %1").arg(decimal(value / 100.0, 2))); });
    m_threshold->setValue(int(100 * kShownScore));
    setLayout(column({{m_panes, 1}, widgetOf(row({caption, {m_threshold, 1}}))}));
    m_threshold->parentWidget()->hide();
}

void ExhibitView::setExhibit(const Exhibit& exhibit) {
    clearLayout(m_panes);
    std::span<const Pane> panes = exhibit.panes;
    m_threshold->parentWidget()->setVisible(
        std::ranges::any_of(panes, [](const Pane& pane) { return !pane.boxes.empty(); }));
    if (exhibit.slides) {
        m_panes->addLayout(sliderOver(panes[0], panes[1]), 2);
        panes = panes.subspan(2);
    }
    for (const Pane& pane : panes) {
        auto* title = new ElidedLabel;
        title->setFullText(translated(pane.title));
        QFont strong = font();
        strong.setBold(true);
        title->setFont(strong);
        if (pane.text.empty()) title->setAlignment(Qt::AlignCenter);
        const bool isDrawn = pane.picture || !pane.wave.empty();
        QBoxLayout* parts = column({title});
        if (isDrawn) {
            auto* canvas = new PaneCanvas(pane);
            const auto follow = [this, canvas] { canvas->setLeastScore(float(m_threshold->value()) / 100); };
            connect(m_threshold, &QSlider::valueChanged, canvas, follow);
            follow();
            parts->addWidget(canvas, 1);
        }
        if (!pane.text.empty() || !isDrawn) parts->addWidget(markedText(pane), 1);
        m_panes->addLayout(parts, 2);
    }
}

}  // namespace equant::ui
