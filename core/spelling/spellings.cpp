#include "core/spelling/spellings.h"

namespace equant::cli {

std::string flagOf(const std::string& key) {
    static const std::map<std::string, std::string> kReleased{
        {"data.path", "--data"},
        {"data.labels", "--labels"},
        {"evaluationData.path", "--eval-data"},
        {"evaluationData.labels", "--eval-labels"},
        {"granularity", ""},
        {"preprocessing", "--preprocess"},
        {"preprocessing.width", ""},
        {"preprocessing.height", ""},
        {"preprocessing.deviation", "--std"},
        {"equalize.method", "--equalize"},
        {"equalize.lossThreshold", "--loss-threshold"},
        {"equalize.channelRatio", "--channel-ratio"},
        {"equalize.layerNorm", "--layer-norm"},
        {"equalize.bounds", "--cross-bounds"},
        {"equalize.addScales", "--no-scale-nodes"},
        {"split.nodes", "--split"},
        {"training.useLabels", "--distill"},
        {"training.quantizers.activations", ""},
        {"training.quantizers.weights", ""},
    };
    if (const auto released = kReleased.find(key); released != kReleased.end()) return released->second;
    const bool dropsGroup =
        key.starts_with("preprocessing.") || key.starts_with("goal.") || key.starts_with("training.");
    std::string flag = "--";
    for (const char c : key.substr(dropsGroup ? key.find('.') + 1 : 0)) {
        const bool startsWord = c >= 'A' && c <= 'Z';
        if (startsWord || c == '.') flag += '-';
        if (c != '.') flag += startsWord ? char(c - 'A' + 'a') : c;
    }
    return flag;
}

}  // namespace equant::cli
