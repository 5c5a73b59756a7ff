#include "ui/window/edit_actions.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/quant/placement.h"
#include "ui/base/text.h"
#include "ui/base/theme.h"

#include <QMenu>

namespace equant::ui {

EditActions::EditActions(Workspace& workspace, QWidget* parent)
    : QObject(parent),
      m_workspace(workspace),
      m_keepFloat(add("keepFloat", tr("Keep in float"),
                      [this] { return edits::Dequantize{selected().nodes, selected().tensors}; })),
      m_restore(add("restore", tr("Restore"),
                    [this]() -> Edit {
                        const auto [nodes, tensors] = selected();
                        // Nodes that placement left in float have nothing to restore, so they are quantized afresh.
                        const auto switches = switchesOf(*m_workspace.document()->plan);
                        if (std::ranges::none_of(nodes, [&](const auto& node) { return switches.contains(node); }))
                            return edits::Quantize{nodes};
                        return edits::Restore{nodes, tensors};
                    })),
      m_equalize(add("equalizePair", tr("Equalize this pair"),
                     [this] {
                         const PairInfo* pair = pairOf(*m_workspace.document(), m_workspace.selection());
                         return edits::EqualizePair{.tensors = {pair->id}};
                     })),
      m_split(add("splitLayer", tr("Split this layer"), [this] { return edits::SplitLayer{selected().nodes}; })),
      m_dequantizeAll(add("dequantizeAll", tr("Dequantize the whole graph"), [] { return edits::Dequantize{}; })),
      m_restoreAll(add("restoreAll", tr("Restore the whole graph"), [] { return edits::Restore{}; })),
      m_weights(new QMenu(tr("Weights"), parent)),
      m_activations(new QMenu(tr("Activations"), parent)),
      m_calibrators(new QMenu(tr("Calibrator"), parent)) {
    m_keepFloat->setIcon(icon("float"));
    m_keepFloat->setShortcut({"Ctrl+L"});
    m_restore->setIcon(icon("quantized"));
    m_restore->setShortcut({"Ctrl+Shift+L"});
    m_equalize->setIcon(icon("pairs"));
    m_split->setIcon(icon("split"));

    const auto addChoices = [this](QMenu* menu, const QString& prefix, const Names& names,
                                   const std::function<Edit(const Subjects&, const std::string&)>& makeEdit) {
        for (const std::string& name : names) {
            QAction* action = add(prefix + qs(name), menu->title() + ": " + qs(name),
                                  [=, this] { return makeEdit(selected(), name); });
            action->setText(qs(name));
            menu->addAction(action);
        }
    };
    addChoices(m_weights, "weights-", weightWidths(), [](const Subjects& of, const std::string& name) {
        return edits::SetPrecision{of.nodes, of.tensors, parseEnum<Precision>(name)};
    });
    addChoices(m_activations, "activations-", allNames<Precision>(), [](const Subjects& of, const std::string& name) {
        return edits::SetPrecision{of.nodes, of.tensors, {}, parseEnum<Precision>(name)};
    });
    addChoices(m_calibrators, "calibrator-", calibrators().names(), [](const Subjects& of, const std::string& name) {
        return edits::SetCalibrator{of.nodes, of.tensors, name};
    });

    connect(&workspace, &Workspace::stateChanged, this, &EditActions::follow);
    connect(&workspace, &Workspace::selectionChanged, this, &EditActions::follow);
    follow();
}

QList<QAction*> EditActions::forSelection() const {
    return {m_keepFloat, m_restore, m_weights->menuAction(), m_activations->menuAction(), m_calibrators->menuAction(),
            m_equalize,  m_split};
}

QAction* EditActions::add(const QString& name, const QString& text, std::function<Edit()> makeEdit) {
    auto* action = new QAction(text, this);
    action->setObjectName(name);
    connect(action, &QAction::triggered, this,
            [this, text, makeEdit = std::move(makeEdit)] { m_workspace.edit(makeEdit(), text); });
    return action;
}

EditActions::Subjects EditActions::selected() const {
    const Selection& selection = m_workspace.selection();
    if (selection.nodes.empty()) return {.tensors = {selection.tensor}};
    // An activation that runs inside a layer's kernel stands for that layer.
    const Plan& plan = *m_workspace.document()->plan;
    const NameSet chosen(selection.nodes.begin(), selection.nodes.end());
    Names nodes;
    const auto isSelected = [&](const std::string& name) { return chosen.contains(name); };
    for (const auto& [name, active] : switchesOf(plan)) {
        const NodePlan* node = plan.node(name);
        if (isSelected(name) || (node != nullptr && std::ranges::any_of(node->fused, isSelected)))
            nodes.push_back(name);
    }
    return {nodes.empty() ? selection.nodes : nodes};
}

void EditActions::follow() {
    if (!m_workspace.isReady() || !m_workspace.canEdit()) {
        for (QAction* action : forSelection() + forWholeGraph()) action->setEnabled(false);
        return;
    }
    const Document& document = *m_workspace.document();
    const Plan& plan = *document.plan;
    const Selection& selection = m_workspace.selection();
    const Names nodes = selected().nodes;
    const auto any = [&](const auto& holds) { return std::ranges::any_of(nodes, holds); };
    const auto switches = switchesOf(plan);
    const auto anySwitched = [&](bool on) {
        return any([&](const auto& name) { return switches.contains(name) && switches.at(name) == on; });
    };
    const bool anyActive = anySwitched(true);
    const bool anyHasTensors = any([&](const auto& name) { return plan.active(name) != nullptr; });
    const Node* only = nodes.size() == 1 ? document.graph->findNode(nodes.front()) : nullptr;

    m_keepFloat->setEnabled(anyActive);
    m_restore->setEnabled(anySwitched(false) ||
                          (only != nullptr && !anyActive && document.target.rule(only->op) != nullptr));
    m_weights->menuAction()->setEnabled(
        any([&](const auto& name) { return plan.active(name) && plan.active(name)->weights; }));
    for (QMenu* menu : {m_activations, m_calibrators}) {
        menu->menuAction()->setEnabled(anyHasTensors || plan.group(selection.tensor) != nullptr);
    }
    for (const auto& [menu, rule] :
         {std::pair(m_weights, &document.target.weights), std::pair(m_activations, &document.target.activations)}) {
        for (int i = 0; i < int(Precision::Float); ++i)
            menu->actions()[i]->setEnabled(contains(rule->precisions, Precision(i)));
    }
    m_activations->actions()[int(Precision::Dynamic)]->setEnabled(
        document.target.runsInOnnxRuntime && any([&](const auto& name) {
            const Node* node = document.graph->findNode(name);
            return node != nullptr && plan.active(name) && canBeDynamic(*node, plan.active(name)->weights);
        }));
    m_equalize->setEnabled(!selection.empty() && pairOf(document, selection) != nullptr);
    m_split->setEnabled(only != nullptr && Layer::of(*document.graph, *only));
    m_dequantizeAll->setEnabled(std::ranges::any_of(switches, [](const auto& entry) { return entry.second; }));
    m_restoreAll->setEnabled(std::ranges::any_of(switches, [](const auto& entry) { return !entry.second; }));
}

}  // namespace equant::ui
