#include "core/runtime/runtime.h"

namespace equant {

Registry<Runtime>& runtimes() {
    static Registry<Runtime> list("runtime", {
                                                 EQUANT_LISTED(Runtime, onnxRuntime),
                                             });
    return list;
}

}  // namespace equant
