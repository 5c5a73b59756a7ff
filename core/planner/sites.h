#pragma once

// The planner's picture of a model: where there is a choice, and what each choice costs. Times are shares of the float
// model's, and noises shares of the outputs' energy.

#include "core/quant/assignment.h"
#include "core/quant/plan.h"

namespace equant {

enum class Arithmetic {
    Narrow,   ///< on the plan's quantized tensors
    Dynamic,  ///< in integers, between float tensors
    Wide,
};

/// One way for a site to compute, and to store its weights.
struct Form {
    Arithmetic arithmetic = Arithmetic::Wide;
    Precision weights = Precision::Float;
    double bytes = 0;
    double weightNoise = 0;  ///< over that of the site's first form
    double time = 0;
};

/// A layer, a table, or another node that can compute in integers.
struct Site {
    std::string node;
    bool isLayer = false;
    double parameters = 0;
    std::vector<Form> forms;  ///< the first is the plan's own
    std::string inputGroup;
    double weightNoise = 0;
    double dynamicNoise = 0;  ///< that of its input, with a range taken at run time
};

/// Something that is paid for once, unless all of some sites are wide.
struct Tie {
    std::vector<size_t> sites;
    double amount = 0;
    bool hasFloatEnd = false;  ///< for a tensor: something else reads or writes it
};

/// The forms that the target and the recipe allow.
struct FormRules {
    /// The width of a wide site's tensors. Without one, no site leaves its arithmetic.
    std::optional<Precision> wide = Precision::Float;
    bool isTimed = false;  ///< a wide site may then keep quantized weights, and a matrix layer be dynamic
    std::vector<Precision> weights;
};

struct Sites {
    FormRules rules;
    std::vector<Site> list;
    std::map<std::string, Tie> groups;       ///< by id, with the noise that each adds
    std::map<std::string, Tie> conversions;  ///< by tensor, with their time; none is needed among narrow sites alone
    double otherTime = 0;
    double otherBytes = 0;
};

/// For each site, a position among its forms.
using Choice = std::vector<size_t>;

/// In branches too. Times and noises are left to be measured.
Sites sitesOf(const Graph& graph, const Plan& plan, const Target& target, const FormRules& rules);
std::vector<Widening> wideningsOf(const Sites& sites, const Choice& choice);
/// With this arithmetic wherever a site has it, and otherwise wide, or as it is. The weights keep their width.
Choice allAs(const Sites& sites, Arithmetic arithmetic);
/// One site's part of that.
size_t formAs(const Site& site, Arithmetic arithmetic);

}  // namespace equant
