#pragma once

#include "ui/graph/overlay.h"

#include <QPalette>

class QPainter;

namespace equant::ui {

/// All that decides how a diagram looks. It is a plain value, so a worker can paint it too.
struct Picture {
    std::shared_ptr<const Diagram> diagram;
    Dressing dressing;
    QPalette palette;
    QColor pairColour;
    QColor workColour;
    NameSet selectedNodes;
    std::string selectedTensor;
    std::string workingOn;
};

/// Paints the part within `visible`, with as much detail as can be read at `zoom`. The painter is in diagram units.
void paintDiagram(QPainter& painter, const Picture& picture, const QRectF& visible, double zoom);

#ifdef QT_SVG_LIB
constexpr bool kWritesSvg = true;
#else
constexpr bool kWritesSvg = false;
#endif

/// The whole diagram with its legend: SVG if the file's name says so, and otherwise PNG.
void savePicture(const Picture& picture, const Path& file);

}  // namespace equant::ui
