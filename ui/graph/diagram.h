#pragma once

#include "core/analysis/modules.h"
#include "ui/graph/layout.h"
#include "ui/workspace/lookup.h"

#include <QFont>
#include <QStringList>

namespace equant::ui {

struct DiagramOptions {
    bool names = true;
    bool weights = true;
    bool attributes = false;
    QFont font;
    NameSet helpers;  ///< nodes that the import added
    std::optional<NameSet>
        open;  ///< the paths of the modules that are unfolded; absent leaves that to the graph's size

    bool operator==(const DiagramOptions&) const = default;
};

/// One graph as boxes and edges, with all that does not depend on how it is quantized.
struct Diagram {
    struct Box {
        std::string name;  ///< of the node; for a port, of its tensor
        std::string op;    ///< empty for a port: an input or output of the graph
        QString title;
        QStringList rows;
        QString shape;  ///< of its first output, written on the edge below it
        double shapeWidth = 0;
        bool hasBodies = false;
        QRectF area;
        Names members;  ///< the nodes of a folded module, whose path is then `name`
    };
    struct Edge {
        int from = 0;
        int to = 0;
        std::string tensor;
        QString stubLabel;
        Route route;
        QRectF bounds;
    };
    /// Something that a search can find.
    struct Entry {
        enum class Kind { Node, Tensor, Weight };
        Kind kind = Kind::Node;
        QString name;
        QString detail;
    };

    static constexpr double kHeaderHeight = 24;
    static constexpr double kRowHeight = 16;
    static constexpr double kPadding = 8;
    static constexpr double kBadgeWidth = 38;

    Scope scope;
    std::shared_ptr<const ModuleTree> modules;
    NameSet open;
    QFont titleFont;
    QFont rowFont;
    std::vector<Box> boxes;
    std::vector<Edge> edges;
    std::vector<Entry> entries;
    QRectF bounds;
};

Diagram makeDiagram(const Scope& scope, const DiagramOptions& options, const Context& context);

/// The entries that hold all words of `query`, in any case. A word in quotes must be a whole name or type.
std::vector<Diagram::Entry> search(const Diagram& diagram, const QString& query,
                                   const std::set<Diagram::Entry::Kind>& kinds, size_t limit);

QString moduleTitle(const Module& module);
QString shapeText(const ValueInfo& info);
QString attributeText(const Attribute& attribute);

}  // namespace equant::ui
