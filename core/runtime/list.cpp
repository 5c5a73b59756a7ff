#include "core/runtime/runtime.h"

namespace equant {

Registry<Runtime>& runtimes() {
    static Registry<Runtime> list("runtime", {
                                                 EQUANT_LISTED(Runtime, onnxRuntime),
                                                 EQUANT_LISTED(Runtime, openVinoRuntime),
                                             });
    return list;
}

}  // namespace equant
