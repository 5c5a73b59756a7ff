#pragma once

#include <string>
#include <vector>

// Building blocks of the report. Everything that takes text escapes it.
namespace equant::html {

using Cells = std::vector<std::string>;

std::string escaped(std::string_view text);
std::string element(std::string_view tag, std::string_view text, std::string_view cssClass = {});
std::string table(const Cells& headings, const std::vector<Cells>& rows);

struct Series {
    std::string name;
    std::vector<double> values;  ///< one for each item; NaN leaves a gap
};

struct Chart {
    std::string xTitle;
    std::string yTitle;
    Cells items;  ///< shown when the pointer rests on a point
    std::vector<Series> series;
};

/// A line chart as inline SVG.
std::string chart(const Chart& data);

std::string page(std::string_view title, std::string_view bodyMarkup);

}  // namespace equant::html
