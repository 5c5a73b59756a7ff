#include "ui/plots/chart.h"

#include "ui/base/text.h"
#include "ui/base/widgets.h"

// QCustomPlot's header uses Qt's keywords, which are off so that they cannot clash with other libraries.
#define signals Q_SIGNALS
#define foreach Q_FOREACH
#include <qcustomplot.h>
#undef foreach
#undef signals

namespace equant::ui {
namespace {

using Kind = Series::Kind;

constexpr qsizetype kMostBars = 100;  // more would cover each other, so their ends are drawn as lines

QString markOf(Kind kind) {
    switch (kind) {
        case Kind::Dots:
        case Kind::Discs:
        case Kind::LineWithDots: return "●";
        case Kind::Rings: return "○";
        case Kind::Frames: return "□";
        case Kind::Whiskers: return "│";
        case Kind::Area:
        case Kind::Spans: return "■";
        case Kind::Levels:
        case Kind::Markers: return "<b>╍</b>";
        default: return "▬";
    }
}

QCPScatterStyle scatterOf(const Series& series) {
    const QColor shade = colour(series.hue);
    if (series.kind == Kind::Rings) return {QCPScatterStyle::ssCircle, shade, 11};
    if (series.kind == Kind::Discs) return {QCPScatterStyle::ssDisc, shade, 6};
    if (series.kind == Kind::Frames) return {QCPScatterStyle::ssSquare, QPen(shade, 1.6), Qt::NoBrush, 16};
    if (series.kind == Kind::Dashes) {
        QPainterPath dash({-6, 0});
        dash.lineTo(6, 0);
        return {dash, QPen(shade, 1.5)};
    }
    const bool dotted = series.kind == Kind::Dots || (series.kind == Kind::LineWithDots && series.x.size() < 300);
    return dotted ? QCPScatterStyle(QCPScatterStyle::ssDisc, shade, 4) : QCPScatterStyle();
}

/// Whole-numbered steps for an axis that counts.
class CountingTicker : public QCPAxisTicker {
protected:
    double getTickStep(const QCPRange& range) override {
        return std::max(1.0, std::floor(QCPAxisTicker::getTickStep(range)));
    }
};

struct Extent {
    double low = std::numeric_limits<double>::max();
    double high = std::numeric_limits<double>::lowest();

    void add(double value) {
        if (!std::isfinite(value)) return;
        low = std::min(low, value);
        high = std::max(high, value);
    }
    [[nodiscard]] QCPRange padded(double share, double atLeast) const {
        if (low > high) return {0, 1};
        const double margin = std::max(atLeast, high > low ? (high - low) * share : std::abs(high) * share + 1e-6);
        return {low - margin, high + margin};
    }
};

}  // namespace

Chart::Chart(const QString& name) : m_plot(new QCustomPlot), m_legend(new QLabel), m_hint(mutedLabel()) {
    m_plot->setLocale(QLocale::c());  // QCustomPlot raises an exponent only behind a small e
    setObjectName(name);
    // The legend is a label below the plot, where it wraps and never hides data.
    m_legend->setTextFormat(Qt::RichText);
    m_legend->setWordWrap(true);
    m_legend->setAlignment(Qt::AlignHCenter);
    m_hint->setAlignment(Qt::AlignCenter);
    m_hint->setMargin(10);
    m_hint->hide();
    m_plot->setMinimumSize(150, 90);
    m_plot->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    m_plot->setPlottingHint(QCP::phFastPolylines);
    m_plot->setPlottingHint(QCP::phImmediateRefresh, false);
    m_plot->axisRect()->setMinimumMargins({4, 8, 14, 2});
    m_plot->installEventFilter(this);
    setLayout(column({{m_plot, 1}, {m_hint, 1}, m_legend}));
    layout()->setSpacing(1);
    // Without this, the height of wrapped text would become the least height of every dock around.
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setMinimumSize(160, 125);
    setFocusPolicy(Qt::TabFocus);
}

QWidget* Chart::canvas() const { return m_plot; }
QPoint Chart::placeOf(double x) const {
    return {qRound(m_plot->xAxis->coordToPixel(x)), m_plot->axisRect()->center().y()};
}

QPoint Chart::placeOf(QPointF point) const {
    return QPointF(m_plot->xAxis->coordToPixel(point.x()), m_plot->yAxis->coordToPixel(point.y())).toPoint();
}

void Chart::setData(ChartData data) {
    // A zoom lasts for as long as the chart is about the same things.
    m_zoomed = m_zoomed && !data.keys.empty() && data.keys == m_data.keys &&
               (data.spots.empty() || data.yTitle == m_data.yTitle);
    m_data = std::move(data);
    // Scattered points can crowd along either axis.
    const Qt::Orientations free = m_data.spots.empty() ? Qt::Horizontal : Qt::Horizontal | Qt::Vertical;
    m_plot->axisRect()->setRangeDrag(free);
    m_plot->axisRect()->setRangeZoom(free);
    m_dragged = -1;
    m_hint->hide();
    setAccessibleName(m_data.yTitle + ", " + m_data.xTitle);
    m_legend->setToolTip(m_data.explanation.isEmpty() ? QString() : plainTip(m_data.explanation));
    m_plot->show();
    redraw();
}

void Chart::setHint(const QString& hint) {
    m_data = {};
    m_plot->hide();
    m_legend->clear();
    m_hint->setText(hint);
    m_hint->show();
}

void Chart::keyPressEvent(QKeyEvent* event) {
    if (m_data.keys.empty() || (event->key() != Qt::Key_Left && event->key() != Qt::Key_Right))
        return QWidget::keyPressEvent(event);
    const double next = m_data.highlight.value_or(0) + (event->key() == Qt::Key_Left ? -1 : 1);
    Q_EMIT picked(m_data.keys[size_t(std::clamp(next, 1.0, double(m_data.keys.size()))) - 1]);
}

void Chart::redraw() {
    m_plot->clearPlottables();
    m_plot->clearItems();
    styleAxes();
    if (m_data.highlight) {
        QColor shade = palette().link().color();
        shade.setAlpha(55);
        addUpright(*m_data.highlight, QPen(shade, 11))->setLayer("grid");
    }
    QStringList entries;
    for (const Series& series : m_data.series) {
        if (series.x.isEmpty() && series.y.isEmpty()) continue;
        addSeries(series);
        if (!series.name.isEmpty()) entries << legendEntry(markOf(series.kind), colour(series.hue), series.name);
    }
    if (m_data.handles) {
        const QPen pen(colour(Hue::Red), 2);
        m_handles = {addUpright(m_data.handles->first, pen), addUpright(m_data.handles->second, pen)};
        entries << legendEntry("┃", pen.color(), m_data.handlesName);
    }
    m_legend->setText(entries.join(' '));
    frameData();
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

void Chart::styleAxes() {
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.88);
    const QColor ink = palette().text().color();
    const QColor paper = palette().base().color();
    m_plot->setBackground(paper);
    for (QCPAxis* axis : {m_plot->xAxis, m_plot->yAxis}) {
        const QPen pen(blend(paper, ink, 0.5));
        axis->setBasePen(pen);
        axis->setTickPen(pen);
        axis->setSubTicks(false);
        axis->setTickLabelFont(small);
        axis->setLabelFont(small);
        axis->setLabelPadding(2);
        axis->setTickLabelPadding(3);
        axis->setPadding(3);
        axis->setTickLabelColor(blend(paper, ink, 0.75));
        axis->setLabelColor(ink);
        axis->grid()->setPen(QPen(blend(paper, ink, 0.09), 0));
        axis->grid()->setZeroLinePen(QPen(blend(paper, ink, 0.25), 0));
    }
    m_plot->xAxis->setLabel(m_data.xTitle);
    m_plot->yAxis->setLabel(m_data.yTitle);
    using Ticker = QSharedPointer<QCPAxisTicker>;
    m_plot->xAxis->setTicker(m_data.counted ? Ticker(new CountingTicker) : Ticker::create());
    m_plot->xAxis->ticker()->setTickCount(4);
    m_plot->yAxis->setScaleType(m_data.logarithmic ? QCPAxis::stLogarithmic : QCPAxis::stLinear);
    m_plot->yAxis->setTicker(Ticker::create());
    m_plot->yAxis->ticker()->setTickCount(4);
    m_plot->yAxis->setNumberFormat("gb");
    m_plot->yAxis->setNumberPrecision(4);
}

void Chart::addSeries(const Series& series) {
    const QColor shade = colour(series.hue);
    if (series.kind == Kind::Levels) return addLevels(series);
    if (series.kind == Kind::Whiskers) return addWhiskers(series);
    if (series.kind == Kind::Markers) {
        for (const double x : series.x) addUpright(x, QPen(shade, 1, Qt::DashLine));
        return;
    }
    if (series.kind == Kind::Spans && series.x.size() > kMostBars) {
        for (const QList<double>* ends : {&series.y, &series.low})
            addSeries({Kind::Line, {}, series.hue, series.x, *ends});
        return;
    }
    if (series.kind == Kind::Spans) {
        // Spans hold zero, so each is one bar above the axis and one below.
        for (const QList<double>* ends : {&series.y, &series.low}) {
            auto* bars = new QCPBars(m_plot->xAxis, m_plot->yAxis);
            for (qsizetype i = 0; i < series.x.size(); ++i) {
                if (ends->at(i) != 0) bars->addData(series.x[i], ends->at(i));
            }
            bars->setWidth(series.width);
            bars->setAntialiased(false);
            const QColor fill = series.hue == Hue::Grey ? blend(palette().base().color(), shade, 0.55) : shade;
            bars->setPen(QPen(fill, 0));
            bars->setBrush(fill);
        }
        return;
    }
    QCPGraph* graph = m_plot->addGraph();
    graph->setData(series.x, series.y);
    graph->setPen(QPen(shade, series.x.size() <= kMostBars ? 1.4 : 0));
    graph->setScatterStyle(scatterOf(series));
    if (series.kind == Kind::Area) {
        graph->setLineStyle(QCPGraph::lsStepCenter);
        graph->setPen(QPen(shade, 0));
        graph->setBrush(blend(palette().base().color(), shade, 0.45));
        graph->setAntialiasedFill(false);
    } else if (series.kind != Kind::Line && series.kind != Kind::LineWithDots) {
        graph->setLineStyle(QCPGraph::lsNone);
    }
}

void Chart::addLevels(const Series& series) {
    for (const double y : series.y) {
        auto* line = new QCPItemStraightLine(m_plot);
        line->setPen(QPen(colour(series.hue), 1, Qt::DashLine));
        line->setAntialiased(false);
        line->point1->setCoords(0, y);
        line->point2->setCoords(1, y);
    }
}

void Chart::addWhiskers(const Series& series) {
    for (qsizetype i = 0; i < series.x.size(); ++i) {
        auto* bar = new QCPItemLine(m_plot);
        bar->setPen(QPen(colour(series.hue), 0));
        bar->setAntialiased(false);
        bar->setHead({QCPLineEnding::esBar, 6});
        bar->setTail({QCPLineEnding::esBar, 6});
        bar->start->setCoords(series.x[i], series.low[i]);
        bar->end->setCoords(series.x[i], series.y[i]);
    }
}

QCPItemStraightLine* Chart::addUpright(double x, const QPen& pen) {
    auto* line = new QCPItemStraightLine(m_plot);
    line->setPen(pen);
    line->setAntialiased(false);
    for (QCPItemPosition* point : {line->point1, line->point2}) point->setTypeY(QCPItemPosition::ptAxisRectRatio);
    line->point1->setCoords(x, 0);
    line->point2->setCoords(x, 1);
    return line;
}

void Chart::frameData() {
    if (m_zoomed && !m_data.spots.empty()) return;
    Extent x;
    Extent y;
    for (const Series& series : m_data.series) {
        for (const double value : series.x) x.add(value);
        for (const double value : series.y + series.low) y.add(m_data.logarithmic ? std::log10(value) : value);
    }
    if (m_data.handles) {
        x.add(m_data.handles->first);
        x.add(m_data.handles->second);
    }
    if (!m_zoomed) m_plot->xAxis->setRange(x.padded(m_data.spots.empty() ? 0.03 : 0.06, m_data.counted ? 0.7 : 0));
    const QCPRange range = y.padded(m_data.spots.empty() ? 0.07 : 0.1, m_data.logarithmic ? 0.03 : 0);
    if (!m_data.logarithmic) return m_plot->yAxis->setRange(range);
    m_plot->yAxis->setRange(std::pow(10, range.lower), std::pow(10, range.upper));
    // Within two decades, powers of ten are too few to read a value from.
    auto ticker = QSharedPointer<QCPAxisTickerLog>::create();
    ticker->setLogBase(range.size() < 2 ? 2 : 10);
    if (range.size() > 0.9) m_plot->yAxis->setTicker(ticker);
    if (range.size() >= 2) {
        m_plot->yAxis->setNumberFormat("eb");
        m_plot->yAxis->setNumberPrecision(0);
    }
    m_plot->yAxis->ticker()->setTickCount(4);
}

std::optional<size_t> Chart::thingAt(QPointF pixel) const {
    constexpr double kReach = 14;
    if (m_data.spots.empty()) {
        const double place = std::round(m_plot->xAxis->pixelToCoord(pixel.x())) - 1;
        return place >= 0 && place < double(m_data.keys.size()) ? std::optional(size_t(place)) : std::nullopt;
    }
    const auto distance = [&](const auto& spot) { return QLineF(placeOf(spot.first), pixel).length(); };
    const auto nearest = std::ranges::min_element(m_data.spots, {}, distance);
    return distance(*nearest) <= kReach ? std::optional(size_t(nearest - m_data.spots.begin())) : std::nullopt;
}

QString Chart::tipAt(QPointF pixel) const {
    const std::optional<size_t> thing = thingAt(pixel);
    if (!thing) return {};
    return plainTip(m_data.spots.empty() ? qs(m_data.keys[*thing]) : m_data.spots[*thing].second);
}

int Chart::handleAt(double pixel) const {
    if (!m_data.handles) return -1;
    const double toLow = std::abs(placeOf(m_data.handles->first).x() - pixel);
    const double toHigh = std::abs(placeOf(m_data.handles->second).x() - pixel);
    if (std::min(toLow, toHigh) > 6) return -1;
    return toLow < toHigh ? 0 : 1;
}

bool Chart::handleMouse(const QMouseEvent& event) {
    const double pixel = event.position().x();
    if (event.type() == QEvent::MouseButtonPress) {
        m_pressed = event.position();
        m_dragged = event.button() == Qt::LeftButton ? handleAt(pixel) : -1;
        return m_dragged >= 0;
    }
    const bool moved = (event.position() - m_pressed).manhattanLength() > 3;
    if (m_dragged < 0) {
        const std::optional<size_t> thing = thingAt(event.position());
        const auto pointer = thing && !m_data.spots.empty() ? Qt::PointingHandCursor : Qt::ArrowCursor;
        m_plot->setCursor(handleAt(pixel) >= 0 ? Qt::SplitHCursor : pointer);
        m_zoomed = m_zoomed || (moved && event.buttons() != Qt::NoButton);
        if (event.type() == QEvent::MouseButtonRelease && !moved && thing)
            Q_EMIT picked(std::string(m_data.keys[*thing]));
        return false;
    }
    auto [low, high] = *m_data.handles;
    const double x = m_plot->xAxis->pixelToCoord(pixel);
    // Every quantizer keeps zero, so neither line can cross it.
    const double place = m_dragged == 0 ? (low = std::min(x, 0.0)) : (high = std::max(x, 0.0));
    m_handles.at(m_dragged)->point1->setCoords(place, 0);
    m_handles.at(m_dragged)->point2->setCoords(place, 1);
    m_plot->replot(QCustomPlot::rpQueuedReplot);
    if (event.type() == QEvent::MouseMove) {
        Q_EMIT handlesMoved(low, high);
        return true;
    }
    m_dragged = -1;
    if (moved && low < high) {
        Q_EMIT handlesDropped(low, high);
    } else {
        redraw();
    }
    return true;
}

bool Chart::eventFilter(QObject* /*watched*/, QEvent* event) {
    switch (event->type()) {
        case QEvent::MouseButtonPress:
        case QEvent::MouseMove:
        case QEvent::MouseButtonRelease: return handleMouse(*static_cast<QMouseEvent*>(event));
        case QEvent::MouseButtonDblClick:
            m_zoomed = false;
            redraw();
            return true;
        case QEvent::Wheel: m_zoomed = true; return false;
        case QEvent::ToolTip: {
            const auto* help = static_cast<QHelpEvent*>(event);
            QToolTip::showText(help->globalPos(), tipAt(help->pos()), m_plot);
            return true;
        }
        default: return false;
    }
}

void Chart::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && !m_plot->isHidden()) redraw();
}

}  // namespace equant::ui
