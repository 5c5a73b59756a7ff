#include "ui/window/edit_actions.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "ui/base/text.h"
#include "ui/base/theme.h"

#include <QMenu>

namespace equant::ui {

EditActions::EditActions(Workspace& workspace, QWidget* parent)
    : QObject(parent),
      m_workspace(workspace),
      m_keepFloat(add("keepFloat", tr("Keep in float"), [this] { return editOfSelection(EditKind::Dequantize); })),
      m_restore(
          add("restore", tr("Restore"),
              [this] {
                  Edit edit = editOfSelection(EditKind::Restore);
                  // Nodes that placement left in float have nothing to restore, so they are quantized afresh.
                  const auto switches = switchesOf(*m_workspace.document()->plan);
                  if (std::ranges::none_of(edit.nodes, [&](const auto& node) { return switches.contains(node); })) {
                      edit.kind = EditKind::Quantize;
                  }
                  return edit;
              })),
      m_equalize(add("equalizePair", tr("Equalize this pair"),
                     [this] {
                         const PairInfo* pair = pairOf(*m_workspace.document(), m_workspace.selection());
                         return Edit{.kind = EditKind::EqualizePair, .tensors = {pair->id}};
                     })),
      m_split(add("splitLayer", tr("Split this layer"), [this] { return editOfSelection(EditKind::SplitLayer); })),
      m_dequantizeAll(
          add("dequantizeAll", tr("Dequantize the whole graph"), [] { return Edit{EditKind::Dequantize}; })),
      m_restoreAll(add("restoreAll", tr("Restore the whole graph"), [] { return Edit{EditKind::Restore}; })),
      m_weights(new QMenu(tr("Weights"), parent)),
      m_activations(new QMenu(tr("Activations"), parent)),
      m_calibrators(new QMenu(tr("Calibrator"), parent)) {
    m_keepFloat->setIcon(icon("float"));
    m_keepFloat->setShortcut({"Ctrl+L"});
    m_restore->setIcon(icon("quantized"));
    m_restore->setShortcut({"Ctrl+Shift+L"});
    m_equalize->setIcon(icon("pairs"));
    m_split->setIcon(icon("split"));

    const auto addChoices = [this]<class E>(QMenu* menu, const QString& prefix, EditKind kind,
                                            std::optional<E> Edit::* member) {
        for (const std::string& name : allNames<E>()) {
            QAction* action = add(prefix + qs(name), menu->title() + ": " + qs(name), [=, this] {
                Edit edit = editOfSelection(kind);
                edit.*member = parseEnum<E>(name);
                return edit;
            });
            action->setText(qs(name));
            menu->addAction(action);
        }
    };
    addChoices(m_weights, "weights-", EditKind::SetPrecision, &Edit::weights);
    addChoices(m_activations, "activations-", EditKind::SetPrecision, &Edit::activations);
    addChoices(m_calibrators, "calibrator-", EditKind::SetCalibrator, &Edit::calibrator);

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

Edit EditActions::editOfSelection(EditKind kind) const {
    const Selection& selection = m_workspace.selection();
    if (selection.nodes.empty()) return {.kind = kind, .tensors = {selection.tensor}};
    // An activation that runs inside a layer's kernel stands for that layer.
    const Plan& plan = *m_workspace.document()->plan;
    const NameSet selected(selection.nodes.begin(), selection.nodes.end());
    Edit edit{kind};
    const auto isSelected = [&](const std::string& name) { return selected.contains(name); };
    for (const auto& [name, active] : switchesOf(plan)) {
        const NodePlan* node = plan.node(name);
        if (isSelected(name) || (node != nullptr && std::ranges::any_of(node->fused, isSelected)))
            edit.nodes.push_back(name);
    }
    if (edit.nodes.empty()) edit.nodes = selection.nodes;
    return edit;
}

void EditActions::follow() {
    if (!m_workspace.isReady() || !m_workspace.hasPlan()) {
        for (QAction* action : forSelection() + forWholeGraph()) action->setEnabled(false);
        return;
    }
    const Document& document = *m_workspace.document();
    const Plan& plan = *document.plan;
    const Selection& selection = m_workspace.selection();
    const Names nodes = editOfSelection(EditKind::Dequantize).nodes;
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
    m_equalize->setEnabled(!selection.empty() && pairOf(document, selection) != nullptr);
    m_split->setEnabled(only != nullptr && Layer::of(*document.graph, *only));
    m_dequantizeAll->setEnabled(std::ranges::any_of(switches, [](const auto& entry) { return entry.second; }));
    m_restoreAll->setEnabled(std::ranges::any_of(switches, [](const auto& entry) { return !entry.second; }));
}

}  // namespace equant::ui
