#include "ui/base/theme.h"

#include <QApplication>
#include <QIconEngine>
#include <QImageReader>
#include <QPainter>
#include <QPixmapCache>
#include <QProxyStyle>
#include <QStyleOption>
#include <QToolTip>
#include <array>

namespace equant::ui {
namespace {

class TintedIcon : public QIconEngine {
public:
    TintedIcon(QString name, Hue hue) : m_name(std::move(name)), m_hue(hue) {}

    QIconEngine* clone() const override { return new TintedIcon(m_name, m_hue); }

    void paint(QPainter* painter, const QRect& area, QIcon::Mode mode, QIcon::State state) override {
        painter->drawPixmap(area, pixmap(area.size() * painter->device()->devicePixelRatio(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        const QColor tint =
            mode == QIcon::Disabled ? QApplication::palette().color(QPalette::Disabled, QPalette::Text) : colour(m_hue);
        const QString key = m_name + tint.name() + QString::number(size.width());
        QPixmap result;
        if (size.isEmpty() || QPixmapCache::find(key, &result)) return result;
        QImageReader reader(":/icons/" + m_name);
        reader.setScaledSize(size);
        QImage image = reader.read();
        if (image.isNull()) return result;
        if (image.allGray()) {
            QPainter painter(&image);
            painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
            painter.fillRect(image.rect(), tint);
        }
        result = QPixmap::fromImage(image);
        QPixmapCache::insert(key, result);
        return result;
    }

private:
    QString m_name;
    Hue m_hue;
};

/// Fusion with more air, and with check boxes and a current tab that stay visible on a dark ground.
class StudioStyle : public QProxyStyle {
public:
    StudioStyle() : QProxyStyle("Fusion") {}

    QSize sizeFromContents(ContentsType type, const QStyleOption* option, const QSize& size,
                           const QWidget* widget) const override {
        const QSize plain = QProxyStyle::sizeFromContents(type, option, size, widget);
        if (type == CT_ItemViewItem) return plain + QSize(6, 5);
        return type == CT_PushButton ? plain + QSize(10, 2) : plain;
    }

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* data) const override {
        if (hint == SH_EtchDisabledText || hint == SH_DialogButtonBox_ButtonsHaveIcons) return 0;
        // Scrolling a long form must not change the choices that pass under the pointer.
        if (hint == SH_ComboBox_AllowWheelScrolling) return 0;
        return QProxyStyle::styleHint(hint, option, widget, data);
    }

    void drawControl(ControlElement element, const QStyleOption* option, QPainter* painter,
                     const QWidget* widget) const override {
        QProxyStyle::drawControl(element, option, painter, widget);
        if (element != CE_TabBarTabShape || !option->state.testFlag(State_Selected)) return;
        const QRect& tab = option->rect;
        painter->fillRect(tab.left() + 8, tab.bottom() - 4, tab.width() - 16, 2, colour(Hue::Blue));
    }

    void drawPrimitive(PrimitiveElement element, const QStyleOption* option, QPainter* painter,
                       const QWidget* widget) const override {
        QProxyStyle::drawPrimitive(element, option, painter, widget);
        if (!isDark() || (element != PE_IndicatorCheckBox && element != PE_IndicatorRadioButton)) return;
        const double radius = element == PE_IndicatorCheckBox ? 1 : 7;
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(colour(Hue::Grey));
        painter->drawRoundedRect(QRectF(option->rect).adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
        painter->restore();
    }
};

QPalette paletteFor(bool dark) {
    const QColor window(dark ? 0x2b2e34 : 0xf1f2f5);
    const QColor base(dark ? 0x1e2025 : 0xffffff);
    const QColor text(dark ? 0xe3e5e9 : 0x1f2430);
    QPalette palette(dark ? QColor(0x383c44) : QColor(0xf6f7f9), window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, blend(text, window, 0.6));
    }
    palette.setColor(QPalette::Base, base);
    palette.setColor(QPalette::ToolTipBase, base);
    palette.setColor(QPalette::AlternateBase, blend(base, window, 0.5));
    palette.setColor(QPalette::PlaceholderText, blend(text, window, 0.35));
    palette.setColor(QPalette::Mid, blend(text, window, 0.8));
    palette.setColor(QPalette::Highlight, QColor(dark ? 0x3468c0 : 0x2f6fd6));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, QColor(dark ? 0x7db1ff : 0x1f5fc4));
    return palette;
}

}  // namespace

void applyTheme(Theme theme) {
    // Qt 6.4 tells the desktop's scheme only through the palette that the program starts with.
    static const bool systemIsDark = [] {
        const bool dark = isDark();
        QApplication::setStyle(new StudioStyle);
        return dark;
    }();
    const QPalette palette = paletteFor(theme == Theme::System ? systemIsDark : theme == Theme::Dark);
    QApplication::setPalette(palette);
    QToolTip::setPalette(palette);
}

bool isDark() { return QApplication::palette().color(QPalette::Window).lightness() < 128; }

QColor colour(Hue hue) {
    static constexpr std::array<QRgb, 9> kOnLight{0x2f6fd6, 0xdd7514, 0x27914f, 0x8a55cf, 0xd23c3c,
                                                  0x12929e, 0xb8930a, 0x7d8594, 0x333a48};
    static constexpr std::array<QRgb, 9> kOnDark{0x62a0ff, 0xf5a04a, 0x56c483, 0xb88cf2, 0xf47070,
                                                 0x3fc3cf, 0xe3c54a, 0x8e96a4, 0xd8dbe1};
    return {(isDark() ? kOnDark : kOnLight).at(size_t(hue))};
}

QColor blend(const QColor& from, const QColor& to, double share) {
    const auto mix = [share](int a, int b) { return qRound(a + (b - a) * share); };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

QIcon icon(const QString& name, Hue hue) { return QIcon(new TintedIcon(name, hue)); }

}  // namespace equant::ui
