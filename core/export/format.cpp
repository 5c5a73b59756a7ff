#include "core/export/format.h"
#include "core/runtime/runtime.h"

namespace equant {

Registry<Format>& formats() {
    static Registry<Format> list("formats", {
                                                Format{.name = "qdq", .isQuantized = true},
                                                EQUANT_LISTED(Format, qOperatorFormat),
                                                EQUANT_LISTED(Format, tensorRtCacheFormat),
                                                EQUANT_LISTED(Format, tensorRtRangesFormat),
                                                EQUANT_LISTED(Format, ncnnTableFormat),
                                                EQUANT_LISTED(Format, tengineTableFormat),
                                                EQUANT_LISTED(Format, qnnEncodingsFormat),
                                                EQUANT_LISTED(Format, legacyQnnEncodingsFormat),
                                            });
    return list;
}

Target loadExportTarget(const std::string& nameOrFile) {
    Target target = loadTarget(nameOrFile);
    for (const std::string& name : target.formats) blaming(nameOrFile, [&] { std::ignore = formats().at(name); });
    if (!target.runtime.empty()) blaming(nameOrFile, [&] { std::ignore = runtimes().at(target.runtime); });
    return target;
}

}  // namespace equant
