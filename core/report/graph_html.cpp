#include "core/report/graph_html.h"
#include "core/analysis/modules.h"
#include "core/base/text.h"
#include "core/report/html.h"

namespace equant::html {
namespace {

constexpr size_t kMostBoxes = 600;
constexpr size_t kLongestTitle = 20;
constexpr double kBoxWidth = 190;
constexpr double kBoxHeight = 22;
constexpr double kColumn = 204;
constexpr double kRow = 36;

struct Spot {
    size_t rank = 0;
    size_t column = 0;

    [[nodiscard]] double x() const { return 40 + kColumn * double(column); }
    [[nodiscard]] double y() const { return 4 + kRow * double(rank); }
};

std::string linkBetween(Spot from, Spot to) {
    // One that skips ranks swings out, so that it does not hide behind the boxes.
    const bool skips = to.rank > from.rank + 1 && to.column == from.column;
    const double side = skips ? 0 : kBoxWidth / 2;
    const double swing = skips ? 36 : 0;
    const double top = from.y() + kBoxHeight / (skips ? 2 : 1);
    const double bottom = to.y() + (skips ? kBoxHeight / 2 : 0);
    return fmt::format(R"svg(<path d="M{} {}C{} {} {} {} {} {}" fill="none" stroke="var(--soft)"/>)svg",
                       from.x() + side, top, from.x() + side - swing, top + 8, to.x() + side - swing, bottom - 8,
                       to.x() + side, bottom);
}

std::string boxAt(Spot spot, const std::string& title, const std::string& name, double db) {
    constexpr std::array kShades{"#ef4444", "#f97316", "#eab308", "#14b8a6", "#3b82f6"};
    const bool isMeasured = db < kExactDb;
    const Names letters = splitCharacters(title);
    const std::string shown =
        letters.size() > kLongestTitle ? "…" + joined({letters.end() - kLongestTitle + 1, letters.end()}, "") : title;
    return fmt::format(
        R"svg(<g transform="translate({0} {1})"><title>{2}</title><rect width="{3}" height="{4}" rx="4" fill="var(--paper)"/>)svg"
        R"svg(<rect width="{3}" height="{4}" rx="4" fill="{5}" fill-opacity=".3" stroke="{5}"/><text x="6" y="15" fill="var(--ink)">{6}</text>)svg"
        R"svg(<text x="{7}" y="15" text-anchor="end">{8}</text></g>)svg",
        spot.x(), spot.y(), escaped(name), kBoxWidth, kBoxHeight,
        isMeasured ? kShades.at(size_t(std::clamp(db / 10, 0.0, 4.0))) : "#94a3b8", escaped(shown), kBoxWidth - 6,
        isMeasured ? formatDecimal(db, 0) + " dB" : "");
}

}  // namespace

std::string graph(const Document& document, const std::function<std::string(std::string_view)>& translate) {
    const Graph& model = *document.graph;
    const ModuleTree tree(model);
    const std::vector<ModuleTree::Part> parts = tree.partsOf(model, tree.usuallyOpen());
    if (parts.size() > kMostBoxes) return {};
    std::map<std::string, double> errors;
    for (const LayerError& layer : document.layerErrors) errors[layer.node] = layer.aloneSnrDb;
    const auto sources = sourcesOfNodes(model);
    std::vector<size_t> partOf(model.nodes.size());
    std::vector<Spot> spots;
    std::map<size_t, size_t> widths;
    std::string links;
    std::string boxes;
    for (const auto& [module, nodes] : parts) {
        std::set<size_t> before;
        double db = kExactDb;
        for (const size_t node : nodes) {
            partOf[node] = spots.size();
            for (const size_t source : sources[node]) before.insert(partOf[source]);
            if (errors.contains(model.nodes[node].name)) db = std::fmin(db, errors.at(model.nodes[node].name));
        }
        before.erase(spots.size());
        Spot spot;
        for (const size_t other : before) spot.rank = std::max(spot.rank, spots[other].rank + 1);
        spot.column = widths[spot.rank]++;
        for (const size_t other : before) links += linkBetween(spots[other], spot);
        const Node& first = model.nodes[nodes[0]];
        boxes += module == nullptr ? boxAt(spot, first.op, first.name, db)
                                   : boxAt(spot, std::string(trimmed(translate(module->kind) + ' ' + module->name)),
                                           module->path, db);
        spots.push_back(spot);
    }
    size_t widest = 4;
    for (const auto& [rank, width] : widths) widest = std::max(widest, width);
    return fmt::format(R"(<div class="tall"><svg viewBox="0 0 {} {}" role="img">{}{}</svg></div>)", Spot{0, widest}.x(),
                       Spot{widths.size(), 0}.y(), links, boxes);
}

}  // namespace equant::html
