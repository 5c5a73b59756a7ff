#pragma once

#include "ui/base/theme.h"

#include <QList>
#include <QPointF>
#include <QString>
#include <optional>

namespace equant::ui {

struct Series {
    enum class Kind {
        Line,
        Dots,
        LineWithDots,
        Rings,     ///< marks around the points of other series
        Dashes,    ///< a short level mark at each point
        Area,      ///< a histogram
        Spans,     ///< a bar from `low` to `y` at each point
        Markers,   ///< a dashed vertical line at each x
        Levels,    ///< a dashed horizontal line at each y
        Discs,     ///< dots that are large enough to click
        Frames,    ///< squares around the points of other series
        Whiskers,  ///< an error bar from `low` to `y` at each point
    };
    Kind kind = Kind::Line;
    QString name;
    Hue hue = Hue::Blue;
    QList<double> x;
    QList<double> y;
    QList<double> low;
    double width = 0.8;  ///< of spans, along x

    void add(double atX, double atY) {
        x << atX;
        y << atY;
    }
};

/// What a chart shows, apart from how it is drawn.
struct ChartData {
    QString xTitle;
    QString yTitle;
    std::vector<Series> series;
    bool logarithmic = false;
    bool counted = true;  ///< x counts things, so its ticks are whole numbers
    /// The name of the thing at x = 1, 2, ...; it shows under the pointer, and a click picks it.
    std::vector<std::string> keys;
    /// Where each key's thing lies instead, if they are scattered, and what to show under the pointer.
    std::vector<std::pair<QPointF, QString>> spots;
    std::optional<double> highlight;  ///< an x
    /// Two vertical lines that the user can drag, and their name.
    std::optional<std::pair<double, double>> handles;
    QString handlesName;
    QString explanation;  ///< the legend's tooltip

    /// Marks the thing with this key, if there is one.
    void highlightKey(const std::string& key) {
        if (const auto found = std::ranges::find(keys, key); found != keys.end()) highlight = found - keys.begin() + 1;
    }
};

}  // namespace equant::ui
