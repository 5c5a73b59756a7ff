#include "core/report/exhibit_html.h"

#include "core/base/encoding.h"
#include "core/report/html.h"

namespace equant::html {
namespace {

constexpr std::array kMarkColours{"#22c55e", "#ef4444", "#f59e0b"};

std::string pictureOf(const Pane& pane) {
    const Image& picture = pane.picture.value();
    const double width = 400;
    const double height = width * picture.height / picture.width;
    std::string svg = fmt::format(
        R"(<svg viewBox="0 0 {0} {1:.1f}" role="img"><image width="{0}" height="{1:.1f}" href="data:image/jpeg;base64,{2}"/>)",
        width, height, base64(encodeJpeg(picture)));
    for (const auto& [box, caption, mark] : pane.boxes) {
        if (box.score <= kShownScore) continue;
        svg += fmt::format(
            R"(<rect x="{0:.1f}" y="{1:.1f}" width="{2:.1f}" height="{3:.1f}" fill="none" stroke="{4}" stroke-width="2"/>)"
            R"(<text x="{5:.1f}" y="{6:.1f}" fill="{4}" stroke="#000" stroke-width="3" paint-order="stroke">{7}</text>)",
            box.left * width, box.top * height, (box.right - box.left) * width, (box.bottom - box.top) * height,
            kMarkColours.at(size_t(mark)), std::max(box.left * width, 0.0) + 3, std::max(box.top * height, 0.0) + 13,
            escaped(caption));
    }
    return svg + "</svg>";
}

std::string waveOf(const std::vector<float>& wave) {
    std::string points;
    for (size_t i = 0; i < wave.size(); ++i)
        points += fmt::format("{:.1f},{:.1f} ", 400.0 * double(i) / double(wave.size()), 50 - 48 * wave[i]);
    return fmt::format(
        R"svg(<svg viewBox="0 0 400 100" role="img"><polyline points="{}" fill="none" stroke="var(--s0)"/></svg>)svg",
        points);
}

std::string textOf(const std::vector<TextRun>& runs) {
    std::string markup;
    for (const auto& [text, mark] : runs)
        markup += mark == Mark::Same ? escaped(text)
                                     : fmt::format("<{0}>{1}</{0}>", mark == Mark::Lost ? "del" : "ins", escaped(text));
    return "<p>" + markup + "</p>";
}

}  // namespace

std::string exhibit(const Exhibit& shown, const std::function<std::string(std::string_view)>& translate) {
    std::string markup;
    std::span<const Pane> panes = shown.panes;
    if (shown.slides) {
        // The upper picture's box can be resized, which makes a slider without a script.
        markup += fmt::format(R"(<figure>{}<div class="slider">{}<div>{}</div></div></figure>)",
                              element("figcaption", translate(panes[0].title) + " ◂ ▸ " + translate(panes[1].title)),
                              pictureOf(panes[1]), pictureOf(panes[0]));
        panes = panes.subspan(2);
    }
    for (const Pane& pane : panes) {
        markup += "<figure>" + element("figcaption", translate(pane.title)) + (pane.picture ? pictureOf(pane) : "") +
                  (pane.wave.empty() ? "" : waveOf(pane.wave)) + (pane.text.empty() ? "" : textOf(pane.text)) +
                  "</figure>";
    }
    return element("h3", shown.sample) + R"(<div class="panes">)" + markup + "</div>\n";
}

}  // namespace equant::html
