#include "core/analysis/module_paths.h"
#include "core/analysis/modules.h"
#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/graph/patterns.h"
#include "core/quant/activations.h"

namespace equant {
namespace {

constexpr size_t kLongestPeriod = 12;
constexpr size_t kFewestBlockNodes = 3;
constexpr size_t kDeepestPath = 12;

ModulePath pathInName(std::string_view name) {
    ModulePath path;
    for (size_t end = name.find('/'); end != std::string_view::npos && path.size() < kDeepestPath;
         end = name.find('/')) {
        const std::string part(name.substr(0, end));
        // A bare number says nothing without the list that it counts in.
        if (!path.empty() && parseInteger(part)) {
            path.back().name += "." + part;
        } else if (end > 0) {
            path.push_back({part});
        }
        name.remove_prefix(end + 1);
    }
    return path;
}

bool readsFloatInput(const Graph& graph, const Node& node) {
    return std::ranges::any_of(graph.inputs, [&](const ValueInfo& input) {
        return isFloating(input.type) && contains(node.inputs, input.name);
    });
}

/// Whether each node computes on what a layer or a table gave.
std::vector<bool> carriesData(const Graph& graph, const std::vector<std::vector<size_t>>& sources) {
    std::vector<bool> carries(graph.nodes.size());
    for (size_t i = 0; i < carries.size(); ++i) {
        const Node& node = graph.nodes[i];
        const Tensor* table = node.is("Gather") ? graph.constant(node.input(0)) : nullptr;
        carries[i] = isWeightedOp(node) || !node.bodies().empty() ||
                     (table != nullptr && table->rank() > 1 && isFloating(table->type())) ||
                     (!node.is({"Shape", "Size"}) &&
                      std::ranges::any_of(sources[i], [&](size_t source) { return bool(carries[source]); }));
    }
    return carries;
}

/// The runs of nodes between the places where only one tensor of data crosses.
std::vector<std::vector<size_t>> segmentsOf(const std::vector<std::vector<size_t>>& sources,
                                            const std::vector<bool>& carries) {
    std::vector<size_t> lastReader(sources.size());
    for (size_t i = 0; i < sources.size(); ++i) {
        for (const size_t source : carries[i] ? sources[i] : std::vector<size_t>()) lastReader[source] = i;
    }
    std::vector<std::vector<size_t>> segments(1);
    size_t reach = 0;
    for (size_t i = 0; i < sources.size(); ++i) {
        if (!carries[i]) continue;
        segments.back().push_back(i);
        if (reach <= i) segments.emplace_back();
        reach = std::max(reach, lastReader[i]);
    }
    segments.pop_back();
    return segments;
}

/// The length that repeats furthest from `start`, and how often.
std::pair<size_t, size_t> periodAt(const Names& signatures, size_t start) {
    std::pair<size_t, size_t> best{1, 1};
    for (size_t period = 1; period <= kLongestPeriod; ++period) {
        size_t end = start + period;
        while (end < signatures.size() && signatures[end] == signatures[end - period]) ++end;
        if (const size_t times = (end - start) / period; times > 1 && period * times > best.first * best.second)
            best = {period, times};
    }
    return best;
}

void numberBlocks(const Graph& graph, const std::vector<std::vector<size_t>>& segments,
                  std::vector<ModulePath>& paths) {
    Names signatures(segments.size());
    for (size_t i = 0; i < segments.size(); ++i) {
        for (const size_t node : segments[i]) signatures[i] += graph.nodes[node].op;
    }
    size_t number = 0;
    for (size_t start = 0; start < segments.size();) {
        const auto [period, times] = periodAt(signatures, start);
        for (size_t time = 0; time < times; ++time, start += period) {
            std::vector<size_t> nodes;
            for (const auto& segment : std::span(segments).subspan(start, period))
                nodes.insert(nodes.end(), segment.begin(), segment.end());
            if (nodes.size() < kFewestBlockNodes ||
                std::ranges::none_of(nodes, [&](size_t node) { return isWeightedOp(graph.nodes[node]); }))
                continue;
            ++number;
            for (const size_t node : nodes) paths[node] = {{std::to_string(number), kBlockTitle.problem}};
        }
    }
}

void markPatterns(const Graph& graph, const std::vector<std::vector<size_t>>& sources, std::vector<ModulePath>& paths) {
    const NameSet spelledOut = spelledOutNodes(graph);
    std::vector<std::vector<size_t>> patterns;
    std::unordered_map<size_t, size_t> patternOf;
    for (size_t i = 0; i < sources.size(); ++i) {
        if (!spelledOut.contains(graph.nodes[i].name)) continue;
        const auto joined = std::ranges::find_if(sources[i], [&](size_t source) { return patternOf.contains(source); });
        if (joined == sources[i].end()) patterns.emplace_back();
        patternOf[i] = joined == sources[i].end() ? patterns.size() - 1 : patternOf.at(*joined);
        patterns[patternOf[i]].push_back(i);
    }
    std::map<std::string_view, size_t> counts;
    const auto mark = [&](const std::vector<size_t>& nodes, const Message& kind) {
        const std::string number = std::to_string(++counts[kind.problem]);
        for (const size_t node : nodes) paths[node].push_back({number, kind.problem});
    };
    for (const auto& nodes : patterns) {
        const bool reduces =
            std::ranges::any_of(nodes, [&](size_t node) { return graph.nodes[node].op.starts_with("Reduce"); });
        mark(nodes, reduces ? kNormalizationTitle : kActivationTitle);
    }
    for (const Attention& attention : findAttention(graph, GraphIndex(graph))) {
        std::vector<size_t> nodes{size_t(attention.scores - graph.nodes.data())};
        for (size_t i = nodes[0] + 1; i <= size_t(attention.mix - graph.nodes.data()); ++i) {
            if (std::ranges::find_first_of(sources[i], nodes) != sources[i].end()) nodes.push_back(i);
        }
        mark(nodes, kAttentionTitle);
    }
}

ModulePath sharedStartOf(ModulePath path, const ModulePath& other) {
    const auto isSame = [](const ModuleLevel& a, const ModuleLevel& b) { return a.name == b.name && a.kind == b.kind; };
    path.erase(std::ranges::mismatch(path, other, isSame).in1, path.end());
    return path;
}

/// A node that reads from a module and leads back into it would cut that module in two, so it joins it.
void joinInterruptions(const std::vector<std::vector<size_t>>& sources, const std::vector<bool>& followsData,
                       std::vector<ModulePath>& paths) {
    // For each node, the path of its first reader, or of what that leads into if it lies deeper.
    std::vector<ModulePath> ahead(paths.size());
    for (size_t i = paths.size(); i-- > 0;) {
        for (const size_t source : sources[i])
            ahead[source] =
                ahead[i].size() > paths[i].size() && sharedStartOf(paths[i], ahead[i]).size() == paths[i].size()
                    ? ahead[i]
                    : paths[i];
    }
    for (size_t i = 0; i < paths.size(); ++i) {
        for (const size_t source : followsData[i] ? sources[i] : std::vector<size_t>()) {
            const ModulePath around = sharedStartOf(paths[source], ahead[i]);
            if (followsData[source] && sharedStartOf(paths[i], around).size() < around.size()) paths[i] = around;
        }
    }
}

}  // namespace

std::vector<ModulePath> modulePathsOf(const Graph& graph) {
    const auto sources = sourcesOfNodes(graph);
    const std::vector<bool> carries = carriesData(graph, sources);
    std::vector<ModulePath> paths;
    NameSet named;
    for (const Node& node : graph.nodes) {
        paths.push_back(pathInName(node.name));
        if (!paths.back().empty() && isWeightedOp(node)) named.insert(node.name.substr(0, node.name.rfind('/')));
    }
    if (named.size() < 2 || 4 * std::ranges::count_if(paths, &ModulePath::empty) > 3 * std::ssize(paths)) {
        paths.assign(paths.size(), {});
        numberBlocks(graph, segmentsOf(sources, carries), paths);
        markPatterns(graph, sources, paths);
    }
    // What only computes sizes goes with its first reader, or into one box if no data leads to it.
    std::vector<bool> followsData = carries;
    for (size_t i = 0; i < paths.size(); ++i)
        followsData[i] = carries[i] || readsFloatInput(graph, graph.nodes[i]) ||
                         std::ranges::any_of(sources[i], [&](size_t source) { return bool(followsData[source]); });
    for (size_t i = paths.size(); i-- > 0;) {
        for (const size_t source : sources[i]) {
            if (!carries[source] && followsData[source] && paths[source].empty()) paths[source] = paths[i];
        }
    }
    joinInterruptions(sources, followsData, paths);
    const bool hasLayers = contains(carries, true);
    for (size_t i = 0; i < paths.size() && hasLayers; ++i) {
        if (!followsData[i]) paths[i] = {{"", kShapesTitle.problem}};
    }
    return paths;
}

}  // namespace equant
