#include "core/quant/code_writer.h"

namespace equant {

/// ONNX Runtime mishandles 4-bit activations, so they travel as a 16-level grid inside 8 bits.
DataType activationStorage(const Quantizer& quantizer) {
    if (quantizer.scheme.precision != Precision::Int4) return quantizer.storage();
    return quantizer.scheme.isSigned ? DataType::Int8 : DataType::UInt8;
}

std::string CodeWriter::add(const std::string& op, const std::string& name, Names inputs, std::string output,
                            std::map<std::string, Attribute> attributes) {
    Node node{m_names.fresh(name), op, std::move(inputs), {}, std::move(attributes)};
    if (output.empty()) output = m_names.fresh(name + "d");
    node.outputs = {output};
    m_result.nodes.push_back(std::move(node));
    return output;
}

std::string CodeWriter::store(const std::string& name, const Tensor& value) {
    auto& twins = m_stored[value.hash()];
    for (const std::string& twin : twins) {
        if (m_result.constants.at(twin) == value) return twin;
    }
    twins.push_back(m_names.fresh(name));
    m_result.constants[twins.back()] = value;
    return twins.back();
}

Names CodeWriter::storeParameters(const std::string& name, const Quantizer& quantizer, const Shape& shape,
                                  DataType storage) {
    return {store(name + "/scale", Tensor(shape, quantizer.scales)),
            store(name + "/zero_point", packIntegers(storage, shape, quantizer.zeroPoints))};
}

Names CodeWriter::quantize(const std::string& input, const std::string& name, const Quantizer& quantizer) {
    const DataType storage = activationStorage(quantizer);
    const Names parameters = storeParameters(name, quantizer, {}, storage);
    std::string codes = add("QuantizeLinear", name + "/quantize", {input, parameters[0], parameters[1]});
    const int32_t levels = quantizer.highest() - quantizer.lowest() + 1;
    if (bitsOf(storage) == 8 && storage != DataType::Float8 && levels < 256) {
        const auto code = [&](int32_t value) { return store("code_limit", packIntegers(storage, {}, {&value, 1})); };
        codes = add("Clip", name + "/narrow", {codes, code(quantizer.lowest()), code(quantizer.highest())},
                    m_names.fresh(name + "/narrowed"));
    }
    return {codes, parameters[0], parameters[1]};
}

std::string CodeWriter::dequantize(const Names& inputs, const std::string& name, const std::string& output) {
    return add("DequantizeLinear", name + "/dequantize", inputs, output);
}

std::string CodeWriter::storeCodes(const std::string& name, const Tensor& codes, const Quantizer& quantizer) {
    Names inputs = storeParameters(name, quantizer, quantizer.scaleShape(codes.shape()), codes.type());
    inputs.insert(inputs.begin(), store(name + "/quantized", codes));
    std::map<std::string, Attribute> attributes;
    if (quantizer.axis) attributes["axis"] = int64_t(*quantizer.axis);
    if (quantizer.blockSize > 0) attributes["block_size"] = quantizer.blockSize;
    return add("DequantizeLinear", name + "/dequantize", std::move(inputs), {}, std::move(attributes));
}

/// ONNX Runtime casts 4-bit integers only from 1.23 on, and folds no DQ. So each byte holds a code of the first
/// half and one of the second, from 0 to 15, and plain arithmetic parts them.
std::string CodeWriter::storeInNibbles(const std::string& name, const Tensor& codes, int32_t offset) {
    const std::vector<int64_t> values = codes.toIntegers();
    std::vector<uint8_t> bytes(values.size() / 2);
    for (size_t i = 0; i < bytes.size(); ++i)
        bytes[i] = uint8_t(values[i] + offset + 16 * (values[bytes.size() + i] + offset));
    std::string steps = add("Cast", name + "/widen", {store(name + "/packed", Tensor::list(std::move(bytes)))}, "",
                            {{"to", int64_t(DataType::Float)}});
    steps =
        add("Floor", name + "/floor",
            {add("Div", name + "/shift", {steps, store(name + "/shifts", Tensor({2, 1}, std::vector{1.F, 16.F}))})});
    steps =
        add("Mod", name + "/mask", {steps, store(name + "/levels", Tensor::scalar(16.F))}, "", {{"fmod", int64_t(1)}});
    return add("Reshape", name + "/unpack", {steps, store(name + "/shape", Tensor::list(codes.shape()))});
}

std::string CodeWriter::storeExpandable(const std::string& name, const Tensor& values, const Quantizer& quantizer,
                                        bool castsTwice) {
    Shape shape(quantizer.axis ? values.rank() - *quantizer.axis : 0, 1);
    if (quantizer.axis) shape[0] = std::ssize(quantizer.scales);
    const bool avoidsInt4 = bitsOf(quantizer.storage()) == 4 && m_target.runsInOnnxRuntime;
    const Tensor codes = quantizer.encode(values, avoidsInt4 ? DataType::Int8 : quantizer.storage());
    std::vector<float> zeroPoints(quantizer.zeroPoints.begin(), quantizer.zeroPoints.end());
    std::string steps;
    if (avoidsInt4 && values.size() % 2 == 0) {
        const int32_t offset = quantizer.storage() == DataType::Int4 ? 8 : 0;
        steps = storeInNibbles(name, codes, offset);
        for (float& zero : zeroPoints) zero += float(offset);
    } else {
        steps = store(name + "/quantized", codes);
        if (castsTwice) steps = add("Cast", name + "/unpack", {steps}, "", {{"to", int64_t(DataType::Int32)}});
        steps =
            add("Cast", name + "/widen", {steps}, m_names.fresh(name + "/widened"), {{"to", int64_t(DataType::Float)}});
    }
    if (std::ranges::any_of(zeroPoints, [](float zero) { return zero != 0; })) {
        const bool isOne = std::ranges::min(zeroPoints) == std::ranges::max(zeroPoints);
        const Tensor zeros = isOne ? Tensor::scalar(zeroPoints[0]) : Tensor(shape, zeroPoints);
        steps = add("Sub", name + "/centre", {steps, store(name + "/zero_point", zeros)});
    }
    return add("Mul", name + "/rescale", {steps, store(name + "/scale", Tensor(shape, quantizer.scales))});
}

void CodeWriter::addDynamicLayer(const Node& source, const std::string& input, const Tensor& codes,
                                 const Quantizer& weights) {
    Names& ranged = m_ranged[input];
    if (ranged.empty()) {
        for (const char* part : {"/codes", "/scale", "/zero_point"})
            ranged.push_back(m_names.fresh(source.input(0) + part));
        m_result.nodes.push_back(
            {m_names.fresh(source.input(0) + "/quantize"), "DynamicQuantizeLinear", {input}, ranged});
    }
    // One zero point for all columns spares the kernel a correction for each.
    const bool hasOneZero = std::ranges::min(weights.zeroPoints) == std::ranges::max(weights.zeroPoints);
    const Shape shape = weights.axis ? Shape{std::ssize(weights.scales)} : Shape();
    const std::string zeros =
        store(source.input(1) + "/zero_point",
              packIntegers(weights.storage(), hasOneZero ? Shape() : shape,
                           std::span(weights.zeroPoints).first(hasOneZero ? 1 : weights.zeroPoints.size())));
    const std::string sums = m_names.fresh(source.output() + "/sums");
    m_result.nodes.push_back({source.name,
                              "MatMulInteger",
                              {ranged[0], store(source.input(1) + "/quantized", codes), ranged[2], zeros},
                              {sums}});
    const std::string widened =
        add("Cast", source.name + "/widen", {sums}, m_names.fresh(sums + "/float"), {{"to", int64_t(DataType::Float)}});
    const std::string scales = add("Mul", source.name + "/scale",
                                   {ranged[1], store(source.input(1) + "/scale", Tensor(shape, weights.scales))});
    const bool hasBias = !source.input(2).empty();
    const std::string product = add("Mul", source.name + "/rescale", {widened, scales}, hasBias ? "" : source.output());
    if (hasBias) add("Add", source.name + "/add_bias", {product, source.input(2)}, source.output());
}

}  // namespace equant
