#pragma once

#include "core/goals/ruling.h"
#include "core/planner/meter.h"
#include "core/runtime/session.h"
#include "core/steps/step.h"

namespace equant {

/// Measures variants of a document's plan, each as the very graph that would be exported.
class ModelMeter : public Meter {
public:
    /// Each gets the document that was measured, with its rounding fitted.
    using Listener = std::function<void(const TradeOff&, Document)>;

    ModelMeter(Document base, FormRules rules, Names rewrites)
        : m_base(std::move(base)), m_rules(std::move(rules)), m_rewrites(std::move(rewrites)) {}

    Sites sites(const Context& context) override;
    void rank(Sites& sites, const Context& context) override;
    std::vector<double> race(const std::vector<Assignment>& variants, const Context& context) override;
    void measure(TradeOff& point, const Context& context) override;

    /// Of the worst output, with plain rounding.
    [[nodiscard]] double roughSnrDb(const Assignment& assignment, const Context& context) const;

    Floor floor;
    Listener onMeasured;
    std::vector<Sensitivity> sensitivities;

private:
    [[nodiscard]] Graph roughExportOf(const Assignment& assignment, const Context& context) const;
    [[nodiscard]] TimingOptions timing() const;
    /// What is timed. A prompt and a token count alike, so each has a weight.
    const std::vector<std::pair<Feed, double>>& feeds(const Context& context);

    Document m_base;
    FormRules m_rules;
    Names m_rewrites;
    std::vector<std::pair<Feed, double>> m_feeds;
    std::vector<Session> m_float;
    std::map<Assignment, Session> m_loaded;  ///< those of the latest race
};

}  // namespace equant
