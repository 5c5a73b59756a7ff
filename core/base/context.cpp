#include "core/base/context.h"

namespace equant {

Context Context::part(double from, double to) const {
    Context result = *this;
    result.m_from = m_from + from * (m_to - m_from);
    result.m_to = m_from + to * (m_to - m_from);
    return result;
}

Context Context::part(double from, double to, const Message& activity) const {
    Context result = part(from, to);
    result.m_activity = activity.problem;
    result.report(0);
    return result;
}

Context Context::nth(size_t index, size_t count) const {
    return part(double(index) / double(count), double(index + 1) / double(count));
}

Context Context::at(std::string node) const {
    Context result = *this;
    result.m_node = std::move(node);
    result.report(0);
    return result;
}

Context Context::quiet() const {
    Context result = *this;
    result.onProgress = nullptr;
    return result;
}

void Context::check() const {
    if (stop.stop_requested()) throw Cancelled();
}

void Context::report(double fraction) const {
    check();
    if (onProgress) onProgress({m_from + fraction * (m_to - m_from), m_activity, m_node});
}

}  // namespace equant
