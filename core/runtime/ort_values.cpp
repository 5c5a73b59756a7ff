#include "core/runtime/ort_values.h"

#include <algorithm>

namespace equant {
namespace {

Tensor joinedElements(const Ort::Value& sequence) {
    std::vector<Tensor> parts;
    for (size_t i = 0; i < sequence.GetCount(); ++i)
        parts.push_back(toTensor(sequence.GetValue(int(i), Ort::AllocatorWithDefaultOptions())));
    if (parts.empty()) return Tensor::list(std::vector<float>());
    Shape row = parts[0].shape();
    const bool areAlike = std::ranges::all_of(parts, [&](const Tensor& part) { return part.shape() == row; });
    row.insert(row.begin(), 1);
    for (Tensor& part : parts) part = part.reshaped(areAlike ? row : Shape{int64_t(part.size())});
    return Tensor::concatenate(parts);
}

}  // namespace

Ort::Value toValue(const Tensor& tensor) {
    const auto type = ONNXTensorElementDataType(tensor.type());
    if (tensor.type() == DataType::String) {
        auto value =
            Ort::Value::CreateTensor(Ort::AllocatorWithDefaultOptions(), tensor.shape().data(), tensor.rank(), type);
        size_t index = 0;
        for (const std::string& text : tensor.strings()) value.FillStringTensorElement(text.c_str(), index++);
        return value;
    }
    static const auto memory = Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault);
    return Ort::Value::CreateTensor(memory, const_cast<char*>(tensor.bytes().view.data()), tensor.byteSize(),
                                    tensor.shape().data(), tensor.rank(), type);
}

Tensor toTensor(Ort::Value value) {
    if (!value.IsTensor()) {
        const bool isMap = value.GetTypeInfo().GetONNXType() == ONNX_TYPE_MAP;
        return isMap ? toTensor(value.GetValue(1, Ort::AllocatorWithDefaultOptions())) : joinedElements(value);
    }
    const auto info = value.GetTensorTypeAndShapeInfo();
    const auto type = DataType(info.GetElementType());
    Shape shape = info.GetShape();
    if (type == DataType::String) {
        std::vector<std::string> texts;
        for (size_t i = 0; i < info.GetElementCount(); ++i) texts.push_back(value.GetStringTensorElement(i));
        return Tensor::ofStrings(std::move(shape), texts);
    }
    const std::string_view view(static_cast<const char*>(value.GetTensorRawData()), byteCount(type, shape));
    return {type, std::move(shape), {std::make_shared<Ort::Value>(std::move(value)), view}};
}

}  // namespace equant
