#include "core/quant/shared_constants.h"

namespace equant {
namespace {

constexpr size_t kSmallestSharedBytes = 1024;

bool isWorthSharing(const Tensor& value) { return value.byteSize() >= kSmallestSharedBytes; }

class ConstantSharer {
public:
    ConstantSharer(Graph& top, NameSource& names) : m_top(top), m_names(names) { count(top); }

    void share(Graph& graph, std::map<std::string, std::string> renaming = {}) {
        for (const auto& [name, value] : std::map(graph.constants)) {
            if (!isWorthSharing(value) || graph.isOutput(name)) continue;
            Copies& copies = copiesOf(value);
            if (copies.count < 2) continue;
            if (copies.name.empty()) copies.name = &graph == &m_top ? name : m_names.fresh(name + "/shared");
            graph.constants.erase(name);
            m_top.constants[copies.name] = value;
            renaming[name] = copies.name;
        }
        for (Node& node : graph.nodes) {
            for (std::string& input : node.inputs) {
                if (renaming.contains(input)) input = renaming.at(input);
            }
            changeBodies(node, [&](Graph& body) { share(body, renaming); });
        }
    }

    [[nodiscard]] bool hasCopies() const { return m_hasCopies; }

private:
    struct Copies {
        Tensor value;
        size_t count = 0;
        std::string name;
    };

    Copies& copiesOf(const Tensor& value) {
        std::vector<Copies>& alike =
            m_seen[hashBytes(value.bytes().view.substr(0, kSmallestSharedBytes), value.byteSize())];
        const auto found = std::ranges::find(alike, value, &Copies::value);
        return found != alike.end() ? *found : alike.emplace_back(Copies{value});
    }

    void count(const Graph& graph) {
        for (const auto& [name, value] : graph.constants)
            m_hasCopies |= isWorthSharing(value) && ++copiesOf(value).count > 1;
        for (const Node& node : graph.nodes) {
            for (const auto& body : node.bodies()) count(*body);
        }
    }

    Graph& m_top;
    NameSource& m_names;
    std::unordered_map<uint64_t, std::vector<Copies>> m_seen;
    bool m_hasCopies = false;
};

}  // namespace

void shareConstants(Graph& graph, NameSource& names) {
    if (ConstantSharer sharer(graph, names); sharer.hasCopies()) sharer.share(graph);
}

}  // namespace equant
