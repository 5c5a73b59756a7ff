#include "ui/base/panel.h"

#include "ui/base/widgets.h"

#include <QElapsedTimer>
#include <QEvent>

namespace equant::ui {
namespace {

/// Panels take turns, so that one change does not redraw them all before the next input is handled.
bool isTurnFree() {
    constexpr int kTurnMs = 20;
    static QElapsedTimer lastTurn;
    if (lastTurn.isValid() && lastTurn.elapsed() < kTurnMs) return false;
    lastTurn.start();
    return true;
}

}  // namespace

bool isInFront(const QWidget& widget) {
    // A dock behind another tab counts as visible, but lies outside the window.
    const QWidget* window = widget.window();
    return widget.isVisible() && window->rect().intersects(QRect(widget.mapTo(window, QPoint()), widget.size()));
}

Panel::Panel(const QString& iconName)
    : m_stack(new QStackedLayout(this)), m_hint(mutedLabel()), m_offers(row({Item::space(), Item::space()})) {
    m_hint->setAlignment(Qt::AlignCenter);
    m_hint->setObjectName("hint");
    QLayout* picture = row({Item::space(), iconView(icon(iconName, Hue::Grey), 36), Item::space()});
    m_stack->addWidget(widgetOf(column({Item::space(), picture, m_hint, m_offers, Item::space()}, 16)));

    m_timer.setSingleShot(true);
    connect(&m_timer, &QTimer::timeout, this, [this] {
        if (!m_stale || !isInFront(*this)) return;
        if (!isTurnFree()) return catchUp();
        m_stale = false;
        const QString hint = refresh();
        m_hint->setText(hint);
        m_stack->setCurrentIndex(hint.isEmpty() ? 1 : 0);
    });
}

void Panel::setContent(QLayout* content) { m_stack->addWidget(widgetOf(content)); }

void Panel::offerBelowHint(QWidget* action) { m_offers->insertWidget(1, action); }

void Panel::invalidate() {
    m_stale = true;
    catchUp();
}

void Panel::catchUp() {
    constexpr int kDelayMs = 10;
    if (!m_timer.isActive() || m_timer.remainingTime() > kDelayMs) m_timer.start(kDelayMs);
}

void Panel::invalidateSoon() {
    m_stale = true;
    if (!m_timer.isActive()) m_timer.start(200);
}

void Panel::showEvent(QShowEvent* /*event*/) { catchUp(); }

void Panel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) invalidate();
}

}  // namespace equant::ui
