#include "core/graph/twins.h"

#include "core/graph/layer.h"

namespace equant {
namespace {

constexpr size_t kFewestTied = 1024;

uint64_t sketchOf(const Tensor& value) {
    return hashBytes(value.bytes().view.substr(0, kFewestTied), value.byteSize());
}

}  // namespace

void Twins::add(const Graph& graph) {
    for (const Node& node : graph.nodes) {
        for (const std::string& name : node.is({"Shape", "Size"}) ? Names() : node.reads()) {
            const Tensor* value = graph.constant(name);
            if (value == nullptr || value->type() != DataType::Float || value->rank() < 2 ||
                value->size() < kFewestTied)
                continue;
            std::vector<Readers>& alike = m_readers[sketchOf(*value)];
            const auto known = std::ranges::find(alike, *value, &Readers::value);
            Readers& readers = known != alike.end() ? *known : alike.emplace_back(Readers{*value});
            ++(node.is("Gather") && node.integer("axis") == 0 ? readers.lookups : readers.count);
            if (readers.firstLayer == nullptr && name == node.input(1) && Layer::of(graph, node))
                readers.firstLayer = &node;
        }
    }
}

const Twins::Readers* Twins::readersOf(const Tensor& value) const {
    const auto alike = m_readers.find(sketchOf(value));
    if (alike == m_readers.end()) return nullptr;
    const auto found = std::ranges::find(alike->second, value, &Readers::value);
    return found == alike->second.end() ? nullptr : &*found;
}

bool Twins::isTied(const Graph& graph, const Node& layer) const {
    const auto own = Layer::of(graph, layer);
    const Readers* readers = own ? readersOf(graph.constants.at(own->weight)) : nullptr;
    return readers != nullptr && (readers->count > 1 || (readers->lookups > 0 && !own->rowsAreOutputs));
}

NameSet tiedLayers(const Graph& graph) {
    const Twins twins(graph);
    NameSet layers;
    for (const Node& node : graph.nodes) {
        if (twins.isTied(graph, node)) layers.insert(node.name);
    }
    return layers;
}

}  // namespace equant
