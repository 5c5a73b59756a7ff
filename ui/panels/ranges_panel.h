#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QCheckBox;
class QComboBox;

namespace equant::ui {

class Chart;
class ElidedLabel;

/// The ranges of the whole network, and the histogram and channels of the selected tensor.
class RangesPanel : public Panel {
    Q_OBJECT
public:
    explicit RangesPanel(Workspace& workspace);

protected:
    QString refresh() override;

private:
    struct Detail;
    static Detail detailOf(const Document& document, const Selection& selection, bool weights);
    void showDetail(std::shared_ptr<const Detail> detail);
    void showClipped(Range range);

    Workspace& m_workspace;
    Chart* m_network;
    Chart* m_histogram;
    Chart* m_channels;
    ElidedLabel* m_name;
    QLabel* m_clipped;
    QCheckBox* m_logarithmic;
    QComboBox* m_channelKind;
    std::shared_ptr<const Detail> m_detail;
    JobRunner m_jobs;
};

}  // namespace equant::ui
