#pragma once

#include "ui/workspace/lookup.h"

#include <QColor>

namespace equant::ui {

struct PropertySheet {
    QString html;
    std::vector<Selection> links;  ///< a link's address is its place in this list
};

PropertySheet propertiesOf(const Document& document, const Selection& selection, const QColor& muted);

}  // namespace equant::ui
