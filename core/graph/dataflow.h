#pragma once

#include "core/graph/graph.h"

// What a tensor's values mean, as far as the operators on the way to it tell.
namespace equant {

enum class Meaning {
    Amounts,  ///< an error can be small or large
    Labels,   ///< class numbers, flags or names, which are right or wrong
};

/// How likely it is that a row of values holds one score for each class.
enum class ClassScores { No, Possibly, Yes };

/// It points into the graph.
class Dataflow {
public:
    explicit Dataflow(const Graph& graph);

    [[nodiscard]] Meaning meaningOf(const std::string& tensor) const;
    [[nodiscard]] ClassScores classScoresIn(const std::string& tensor) const;
    /// Whether it holds the class that an ArgMax or a classifier picked.
    [[nodiscard]] bool holdsPickedClass(const std::string& tensor) const;

    /// The indices that a TopK, a NonMaxSuppression or a NonZero takes from the layers' results, and a Compress's
    /// condition. A small error before them changes which rows come out, and in which order. Given these, two models
    /// keep their rows in step.
    [[nodiscard]] const std::vector<ValueInfo>& choices() const { return m_choices; }
    /// Whether the tensor's rows follow from such a choice. With `givenChoices`, only from one inside a body.
    [[nodiscard]] bool hasChosenRows(const std::string& tensor, bool givenChoices = false) const;
    /// The amounts from which a choice or a tensor of labels is taken.
    [[nodiscard]] Names scoresBehind(const std::string& tensor) const;
    /// The node that computed the values, behind those that only move them; null for an input or a constant.
    [[nodiscard]] const Node* originOf(const std::string& tensor) const;

private:
    void follow(const Node& node);

    const Graph& m_graph;
    GraphIndex m_index;
    std::unordered_set<std::string> m_fromLayers;
    std::unordered_set<std::string> m_labels;
    std::unordered_set<std::string> m_chosen;
    std::unordered_set<std::string> m_chosenInBody;
    std::vector<ValueInfo> m_choices;
};

/// The outputs that hold amounts, and the scores behind each other output and each choice. Their errors grow smoothly
/// with the damage, so variants are judged on them.
Names amountsToJudge(const Graph& graph);

}  // namespace equant
