#include "ui/panels/edits_panel.h"

#include "core/base/text.h"
#include "ui/base/text.h"
#include "ui/base/widgets.h"

#include <QListWidget>
#include <QPushButton>

namespace equant::ui {
namespace {

QString editText(const Edit& edit) {
    // In the order of edits::Any.
    const std::array titles{Text::tr("Keep in float"),      Text::tr("Restore"),          Text::tr("Quantize"),
                            Text::tr("Precision"),          Text::tr("Calibrator"),       Text::tr("Set a range"),
                            Text::tr("Equalize this pair"), Text::tr("Split this layer"), Text::tr("Run a step"),
                            Text::tr("Adopt a variant")};
    static_assert(std::tuple_size_v<decltype(titles)> == std::variant_size_v<edits::Any>);
    Names details;
    const auto collect = [&]<class Kind>(const Kind& action) {
        if constexpr (std::is_same_v<Kind, edits::SetPrecision>)
            details.push_back(nameOf(action.weights.value_or(action.activations.value_or(Precision::Float))));
        if constexpr (std::is_same_v<Kind, edits::SetCalibrator>) details.push_back(action.calibrator.value_or(""));
        if constexpr (std::is_same_v<Kind, edits::RunStep>) details.push_back(action.step.value_or(""));
        if constexpr (requires { action.nodes; }) std::ranges::copy(action.nodes, std::back_inserter(details));
        if constexpr (requires { action.tensors; }) std::ranges::copy(action.tensors, std::back_inserter(details));
    };
    std::visit(collect, edit);
    return titles.at(edit.index()) + (details.empty() ? "" : ": " + qs(joinedFew(details)).simplified());
}

}  // namespace

EditsPanel::EditsPanel(Workspace& workspace)
    : Panel("edits"),
      m_workspace(workspace),
      m_list(new QListWidget),
      m_remove(button(tr("Remove"), "removeEdit", this, [this] {
          std::vector<Edit> edits = m_workspace.document()->recipe.edits;
          edits.erase(edits.begin() + m_list->currentRow());
          m_workspace.replaceEdits(edits, tr("Remove an edit"));
      })) {
    m_list->setObjectName("editList");
    m_list->setTextElideMode(Qt::ElideMiddle);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setContent(column({m_list, row({{mutedLabel(tr("Clear a box to switch that edit off.")), 1}, m_remove})}, 4));
    connect(m_list, &QListWidget::itemChanged, this, [this](const QListWidgetItem* item) {
        std::vector<Edit> edits = m_workspace.document()->recipe.edits;
        edits.at(m_list->row(item)).isOff = item->checkState() != Qt::Checked;
        m_workspace.replaceEdits(edits, tr("Switch an edit"));
    });
    connect(&workspace, &Workspace::stateChanged, this, [this] {
        // Until the list has caught up, its rows may be of another snapshot.
        m_list->setEnabled(false);
        m_remove->setEnabled(false);
        invalidate();
    });
}

QString EditsPanel::refresh() {
    if (!m_workspace.canEdit() || m_workspace.document()->recipe.edits.empty())
        return tr("The edits that you make are listed here.");
    const QSignalBlocker quiet(m_list);
    const int chosen = m_list->currentRow();
    m_list->clear();
    for (const Edit& edit : m_workspace.document()->recipe.edits) {
        auto* item = new QListWidgetItem(editText(edit), m_list);
        item->setToolTip(plainTip(item->text()));
        item->setCheckState(edit.isOff ? Qt::Unchecked : Qt::Checked);
    }
    m_list->setCurrentRow(std::clamp(chosen, 0, m_list->count() - 1));
    m_list->setEnabled(m_workspace.isReady());
    m_remove->setEnabled(m_workspace.isReady());
    return {};
}

}  // namespace equant::ui
