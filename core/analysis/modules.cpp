#include "core/analysis/modules.h"
#include "core/analysis/module_paths.h"

#include <queue>
#include <utility>

namespace equant {
namespace {

/// Up to this many nodes are quicker to read than to unfold.
constexpr size_t kMostUnfoldedNodes = 150;
constexpr size_t kFewestBoxes = 8;
constexpr double kDominantShare = 0.3;

/// Runs the parts in order. Where none is ready as a whole, it runs what it can of the one that starts first.
class PartSorter {
public:
    PartSorter(const Graph& graph, std::vector<ModuleTree::Part> parts)
        : m_parts(std::move(parts)),
          m_sources(sourcesOfNodes(graph)),
          m_readers(m_sources.size()),
          m_partOf(m_sources.size()),
          m_waiting(m_parts.size()),
          m_isDone(m_sources.size()) {
        for (size_t part = 0; part < m_parts.size(); ++part) {
            for (const size_t node : m_parts[part].nodes) m_partOf[node] = part;
        }
        for (size_t node = 0; node < m_sources.size(); ++node) {
            for (const size_t source : m_sources[node]) {
                if (m_partOf[source] == m_partOf[node]) continue;
                m_readers[source].push_back(m_partOf[node]);
                ++m_waiting[m_partOf[node]];
            }
        }
        for (size_t part = 0; part < m_parts.size(); ++part) {
            if (m_waiting[part] == 0) m_ready.push(part);
        }
    }

    std::vector<ModuleTree::Part> run() {
        std::vector<ModuleTree::Part> sorted;
        for (size_t first = 0; first < m_isDone.size();) {
            const size_t part = m_ready.empty() ? m_partOf[first] : m_ready.top();
            if (!m_ready.empty()) m_ready.pop();
            if (auto nodes = runWhatIsReady(part); !nodes.empty())
                sorted.push_back({nodes.size() > 1 ? m_parts[part].module : nullptr, std::move(nodes)});
            while (first < m_isDone.size() && m_isDone[first]) ++first;
        }
        return sorted;
    }

private:
    std::vector<size_t> runWhatIsReady(size_t part) {
        std::vector<size_t> nodes;
        for (const size_t node : m_parts[part].nodes) {
            if (m_isDone[node] ||
                !std::ranges::all_of(m_sources[node], [&](size_t source) { return bool(m_isDone[source]); }))
                continue;
            m_isDone[node] = true;
            nodes.push_back(node);
            for (const size_t reader : m_readers[node]) {
                if (--m_waiting[reader] == 0) m_ready.push(reader);
            }
        }
        return nodes;
    }

    std::vector<ModuleTree::Part> m_parts;
    std::vector<std::vector<size_t>> m_sources;
    std::vector<std::vector<size_t>> m_readers;  ///< the other parts that read each node
    std::vector<size_t> m_partOf;
    std::vector<size_t> m_waiting;
    std::vector<bool> m_isDone;
    std::priority_queue<size_t, std::vector<size_t>, std::greater<>> m_ready;
};

}  // namespace

std::vector<std::vector<size_t>> sourcesOfNodes(const Graph& graph) {
    std::unordered_map<std::string, size_t> producers;
    std::vector<std::vector<size_t>> sources;
    for (const Node& node : graph.nodes) {
        std::vector<size_t>& own = sources.emplace_back();
        for (const std::string& tensor : node.reads()) {
            if (const auto found = producers.find(tensor); found != producers.end() && !tensor.empty())
                own.push_back(found->second);
        }
        for (const std::string& tensor : node.outputs) producers[tensor] = sources.size() - 1;
    }
    return sources;
}

ModuleTree::ModuleTree(const Graph& graph) : m_modules(1) {
    const std::vector<ModulePath> paths = modulePathsOf(graph);
    std::unordered_map<std::string, size_t> sizes;
    const auto forEachLevel = [&](size_t node, const auto& visit) {
        std::string path;
        for (const ModuleLevel& level : paths[node]) visit(level, path += std::string(level.kind) + level.name + '/');
    };
    for (size_t node = 0; node < paths.size(); ++node)
        forEachLevel(node, [&](const ModuleLevel&, const std::string& path) { ++sizes[path]; });

    std::unordered_map<std::string, size_t> places;
    for (size_t node = 0; node < paths.size(); ++node) {
        size_t home = 0;
        size_t around = paths.size();
        m_modules[0].nodes.push_back(node);
        forEachLevel(node, [&](const ModuleLevel& level, const std::string& path) {
            // A level that holds one node, or all that is around it, is no module.
            if (sizes.at(path) < 2 || sizes.at(path) == std::exchange(around, sizes.at(path))) return;
            const auto [place, isNew] = places.emplace(path, m_modules.size());
            if (isNew) {
                m_modules[home].children.push_back(place->second);
                m_modules.push_back({path, level.name, level.kind, home});
            }
            home = place->second;
            m_modules[home].nodes.push_back(node);
        });
        m_homes.push_back(home);
    }
}

Names ModuleTree::pathsAround(size_t node) const {
    Names paths;
    for (size_t home = m_homes.at(node); home != 0; home = m_modules[home].parent)
        paths.insert(paths.begin(), m_modules[home].path);
    return paths;
}

NameSet ModuleTree::usuallyOpen() const {
    const size_t all = m_homes.size();
    NameSet open;
    size_t boxes = all;
    for (const size_t child : m_modules[0].children) boxes -= m_modules[child].nodes.size() - 1;
    for (const Module& module : std::span(m_modules).subspan(1)) {
        const bool isShown = module.parent == 0 || open.contains(m_modules[module.parent].path);
        const bool dominates = double(module.nodes.size()) > kDominantShare * double(all) && !module.children.empty();
        const bool isWorthOpening = isShown && dominates && (boxes < kFewestBoxes || module.children.size() > 2);
        if (all > kMostUnfoldedNodes && !isWorthOpening) continue;
        open.insert(module.path);
        boxes += module.children.size();
    }
    return open;
}

std::vector<ModuleTree::Part> ModuleTree::partsOf(const Graph& graph, const NameSet& open) const {
    std::vector<const Module*> foldedInto(m_modules.size());
    for (size_t i = 1; i < m_modules.size(); ++i) {
        foldedInto[i] = foldedInto[m_modules[i].parent];
        if (foldedInto[i] == nullptr && !open.contains(m_modules[i].path)) foldedInto[i] = &m_modules[i];
    }
    std::vector<Part> parts;
    for (size_t node = 0; node < m_homes.size(); ++node) {
        const Module* module = foldedInto[m_homes[node]];
        if (module == nullptr) parts.push_back({nullptr, {node}});
        if (module != nullptr && module->nodes[0] == node) parts.push_back({module, module->nodes});
    }
    return PartSorter(graph, std::move(parts)).run();
}

}  // namespace equant
