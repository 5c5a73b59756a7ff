#include "core/report/html.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace equant::html {
namespace {

constexpr std::string_view kStyle = R"(
:root { color-scheme: light dark; --ink: #1d2430; --soft: #667085; --line: #d9dee7; --paper: #fff; --s0: #2563eb; --s1: #d97706; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e5e9f0; --soft: #98a2b3; --line: #39414f; --paper: #171b22; --s0: #6ea8fe; --s1: #f5a742; }
}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper); max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid var(--line); }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .25rem .8rem .25rem 0; border-bottom: 1px solid var(--line); overflow-wrap: anywhere; }
th, .soft { color: var(--soft); }
p.note, p.warning, p.error { border-left: 4px solid var(--s0); padding-left: .7rem; }
p.warning, p.error { border-color: var(--s1); }
pre { white-space: pre-wrap; overflow-wrap: anywhere; border: 1px solid var(--line); padding: .7rem; }
svg { width: 100%; font-size: 12px; fill: var(--soft); }
h3 { font-size: 1rem; margin: 1.4rem 0 .2rem; overflow-wrap: anywhere; }
.tall { max-height: 36rem; overflow-y: auto; }
.panes { display: flex; gap: .8rem; }
figure { flex: 1; min-width: 0; margin: 0; }
figure p { white-space: pre-wrap; overflow-wrap: anywhere; margin: 0; }
figcaption { color: var(--soft); }
del, ins { text-decoration: none; background: #ef444455; }
ins { background: #f59e0b66; }
.slider { position: relative; }
.slider svg { display: block; }
.slider div { position: absolute; inset: 0 50% 0 0; max-width: 100%; overflow: hidden; resize: horizontal; border-right: 2px solid var(--s1); }
.slider div svg { width: auto; height: 100%; }
)";

constexpr double kLeft = 60;
constexpr double kRight = 890;
constexpr double kTop = 30;
constexpr double kBottom = 250;

/// 1, 2 or 5 times a power of ten, for about five grid lines.
double gridStep(double span) {
    const double power = std::pow(10, std::floor(std::log10(span / 5)));
    for (const double factor : {1, 2, 5}) {
        if (span / (factor * power) <= 7) return factor * power;
    }
    return 10 * power;
}

}  // namespace

std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : text)
        result += std::string_view("<>&\"'").find(c) == std::string_view::npos ? std::string(1, c)
                                                                               : fmt::format("&#{};", int(c));
    return result;
}

std::string element(std::string_view tag, std::string_view text, std::string_view cssClass) {
    return fmt::format("<{0}{1}>{2}</{0}>\n", tag, cssClass.empty() ? "" : fmt::format(" class=\"{}\"", cssClass),
                       escaped(text));
}

std::string table(const Cells& headings, const std::vector<Cells>& rows) {
    std::string markup = "<table>";
    const auto add = [&](const Cells& cells, std::string_view tag) {
        markup += "<tr>";
        for (const std::string& cell : cells) markup += element(tag, cell);
        markup += "</tr>";
    };
    add(headings, "th");
    for (const Cells& row : rows) add(row, "td");
    return markup + "</table>\n";
}

std::string chart(const Chart& data) {
    double low = 0;
    double high = 1e-9;
    for (const Series& series : data.series) {
        for (const double value : series.values) {
            low = std::fmin(low, value);
            high = std::fmax(high, value);
        }
    }
    const double step = gridStep(high - low);
    const auto first = int(std::floor(low / step));
    const auto last = int(std::ceil(high / step));
    const auto x = [&](size_t item) {
        return kLeft + (kRight - kLeft) * (double(item) + 0.5) / double(data.items.size());
    };
    const auto y = [&](double value) { return kBottom - (kBottom - kTop) * (value / step - first) / (last - first); };

    std::string svg = R"(<svg viewBox="0 0 900 295" role="img">)";
    for (int line = first; line <= last; ++line) {
        svg += fmt::format(
            R"svg(<path d="M{0} {2:.1f}H{1}" stroke="var(--line)"/><text x="54" y="{2:.1f}" dy="4" text-anchor="end">{3:g}</text>)svg",
            kLeft, kRight, y(line * step), line * step);
    }
    for (size_t item = 0; item < data.items.size(); item += data.items.size() / 12 + 1) {
        svg += fmt::format(R"(<text x="{:.1f}" y="267" text-anchor="middle">{}</text>)", x(item), item + 1);
    }
    svg += fmt::format(
        R"svg(<text x="475" y="289" text-anchor="middle">{}</text><text transform="translate(12 140) rotate(-90)" text-anchor="middle">{}</text>)svg",
        escaped(data.xTitle), escaped(data.yTitle));
    for (size_t index = 0; index < data.series.size(); ++index) {
        const Series& series = data.series[index];
        std::string points;
        svg += fmt::format(R"svg(<g fill="var(--s{})"><text x="{}" y="16">● {}</text>)svg", index,
                           kLeft + 220 * double(index), escaped(series.name));
        for (size_t item = 0; item < series.values.size(); ++item) {
            const double value = series.values[item];
            if (std::isnan(value)) continue;
            points += fmt::format("{:.1f},{:.1f} ", x(item), y(value));
            svg += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{}: {:.3g}</title></circle>)", x(item),
                               y(value), escaped(data.items[item]), value);
        }
        svg += fmt::format(R"svg(<polyline points="{}" fill="none" stroke="var(--s{})" pointer-events="none"/></g>)svg",
                           points, index);
    }
    return svg + "</svg>\n";
}

std::string page(std::string_view title, std::string_view bodyMarkup) {
    return fmt::format(
        "<!doctype html>\n<html><head><meta charset=\"utf-8\"><meta name=\"viewport\" "
        "content=\"width=device-width\">{}<style>{}</style></head>\n<body>{}{}</body></html>\n",
        element("title", title), kStyle, element("h1", title), bodyMarkup);
}

}  // namespace equant::html
