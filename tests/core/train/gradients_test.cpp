#include "core/base/random.h"
#include "core/train/autodiff/fake_quantize.h"
#include "core/train/autodiff/matrix.h"
#include "core/train/autodiff/program.h"
#include "tests/support/model_builder.h"
#include "tests/support/suite.h"

namespace equant::test {
namespace {

using namespace autodiff;
using namespace std::string_literals;

/// A float operand that gets a gradient, or a fixed one; a null tensor is an input that is left out.
struct Operand {
    Shape shape;
    std::optional<Tensor> fixed;
    bool positive = false;
};

Operand any(Shape shape) { return {std::move(shape)}; }
Operand positive(Shape shape) { return {std::move(shape), {}, true}; }
Operand fixed(Tensor tensor) { return {{}, std::move(tensor)}; }
Operand ints(Shape values) { return fixed(Tensor::list(std::move(values))); }
Operand reals(std::vector<float> values) { return fixed(Tensor::list(std::move(values))); }
Operand absent() { return fixed({}); }

struct OperatorCase {
    std::string op;
    std::vector<Operand> operands;
    Attributes attributes = {};
    size_t outputs = 1;
};

const int64_t kOne = 1;
const int64_t kZero = 0;
const int64_t kTwo = 2;
const Operand kImage = any({2, 4, 5, 6});

std::vector<OperatorCase> windowCases() {
    const Shape two{2, 2};
    const Shape three{3, 3};
    const Shape ones{1, 1, 1, 1};
    return {
        {"Conv", {kImage, any({3, 4, 3, 3}), any({3})}, {{"pads", ones}}},
        {"Conv", {kImage, any({37, 4, 1, 1})}},
        {"Conv", {kImage, any({6, 2, 1, 1})}, {{"group", kTwo}}},
        {"Conv", {kImage, any({3, 4, 1, 1})}, {{"strides", two}}},
        {"Conv", {kImage, any({6, 2, 2, 3})}, {{"group", kTwo}, {"dilations", two}, {"pads", Shape{0, 1, 2, 0}}}},
        {"Conv", {kImage, any({4, 1, 3, 3}), any({4})}, {{"group", int64_t(4)}, {"strides", two}, {"pads", ones}}},
        {"Conv", {kImage, any({8, 1, 3, 3})}, {{"group", int64_t(4)}, {"auto_pad", "SAME_UPPER"s}, {"strides", two}}},
        {"Conv", {kImage, any({2, 4, 2, 2})}, {{"auto_pad", "SAME_LOWER"s}}},
        {"Conv", {any({2, 3, 9}), any({4, 3, 3}), any({4})}, {{"strides", Shape{2}}}},
        {"Conv", {any({1, 2, 3, 4, 3}), any({2, 2, 2, 2, 2})}},
        {"Conv", {any({3, 2, 21, 20}), any({2, 2, 3, 3})}, {{"pads", ones}}},
        {"ConvTranspose", {kImage, any({4, 3, 2, 2}), any({3})}, {{"strides", two}}},
        {"ConvTranspose",
         {kImage, any({4, 3, 3, 3})},
         {{"group", kTwo}, {"strides", two}, {"pads", ones}, {"output_padding", Shape{1, 0}}}},
        {"ConvTranspose", {kImage, any({4, 1, 3, 3})}, {{"group", int64_t(4)}, {"dilations", two}}},
        {"ConvTranspose", {kImage, any({4, 2, 3, 3})}, {{"strides", two}, {"auto_pad", "SAME_UPPER"s}}},
        {"ConvTranspose", {any({1, 2, 5}), any({2, 2, 3})}, {{"strides", Shape{2}}, {"output_shape", Shape{10}}}},
        {"MaxPool", {kImage}, {{"kernel_shape", three}, {"strides", two}, {"pads", ones}}},
        {"MaxPool", {kImage}, {{"kernel_shape", two}, {"strides", two}, {"ceil_mode", kOne}}},
        {"MaxPool", {any({1, 3, 9})}, {{"kernel_shape", Shape{2}}, {"dilations", Shape{2}}}},
        {"AveragePool", {kImage}, {{"kernel_shape", three}, {"pads", ones}}},
        {"AveragePool",
         {kImage},
         {{"kernel_shape", three}, {"strides", two}, {"pads", ones}, {"count_include_pad", kOne}, {"ceil_mode", kOne}}},
        {"Resize", {kImage, absent(), reals({1, 1, 2, 2})}},
        {"Resize", {kImage, absent(), reals({1, 1, 1.5, 0.6})}, {{"mode", "linear"s}}},
        {"Resize",
         {kImage, absent(), absent(), ints({2, 4, 8, 9})},
         {{"mode", "linear"s}, {"coordinate_transformation_mode", "align_corners"s}}},
        {"Resize", {kImage, absent(), absent(), ints({7, 11})}, {{"mode", "cubic"s}, {"axes", Shape{2, 3}}}},
    };
}

std::vector<OperatorCase> movementCases() {
    return {
        {"Transpose", {kImage}, {{"perm", Shape{0, 2, 3, 1}}}},
        {"Slice", {kImage, ints({1, -1}), ints({3, -9}), ints({1, 3}), ints({1, -2})}},
        {"Split", {kImage, ints({1, 3})}, {{"axis", kOne}}, 2},
        {"Concat", {kImage, any({2, 1, 5, 6}), any({2, 2, 5, 6})}, {{"axis", kOne}}},
        {"Gather", {kImage, ints({3, 0, 3, -2})}, {{"axis", kOne}}},
        {"GatherElements", {any({2, 3}), fixed(Tensor({2, 2}, Shape{0, 0, 2, 1}))}, {{"axis", kOne}}},
        {"GatherND", {kImage, fixed(Tensor({2, 2}, Shape{0, 3, 1, 1}))}},
        {"Pad", {kImage, ints({0, 0, 1, 2, 0, 1, 0, 1}), fixed(Tensor::scalar(1.5F))}},
        {"Pad", {kImage, ints({0, 0, 1, 2, 0, 0, 2, 1})}, {{"mode", "reflect"s}}},
        {"Expand", {any({3, 1}), ints({2, 3, 4})}},
        {"Tile", {kImage, ints({1, 2, 1, 2})}},
        {"DepthToSpace", {kImage}, {{"blocksize", kTwo}}},
        {"SpaceToDepth", {any({1, 2, 4, 6})}, {{"blocksize", kTwo}}},
        {"Trilu", {kImage}},
        {"Reshape", {kImage, ints({0, -1, 3})}},
        {"Squeeze", {any({2, 3, 1, 4}), ints({2})}},
        {"Unsqueeze", {kImage, ints({1})}},
        {"Cast", {kImage}, {{"to", kOne}}},
    };
}

std::vector<OperatorCase> allCases() {
    std::vector<OperatorCase> cases{
        {"Gemm", {any({3, 5}), any({5, 4}), any({4})}},
        {"Gemm", {any({3, 5}), any({4, 5})}, {{"transB", kOne}}},
        {"Gemm",
         {any({5, 3}), any({4, 5}), any({3, 1})},
         {{"transA", kOne}, {"transB", kOne}, {"alpha", 0.5F}, {"beta", 2.F}}},
        {"MatMul", {kImage, any({6, 3})}},
        {"MatMul", {kImage, any({4, 6, 2})}},
        {"MatMul", {any({3, 5}), any({2, 5, 4})}},
        {"MatMul", {any({5}), any({2, 5, 4})}},
        {"MatMul", {kImage, any({6})}},
        {"Clip", {kImage, fixed(Tensor::scalar(-0.5F)), fixed(Tensor::scalar(1.F))}},
        {"Gelu", {kImage}, {{"approximate", "tanh"s}}},
        {"Div", {kImage, positive({4, 1, 1})}},
        {"Pow", {positive({2, 4, 5, 6}), any({6})}},
        {"Pow", {kImage, fixed(Tensor::scalar(kTwo))}},
        {"PRelu", {kImage, any({4, 1, 1})}},
        {"Where", {fixed(Tensor::list<float>({1, 0, 0, 1, 1, 0}).cast(DataType::Bool)), kImage, any({5, 1})}},
        {"Softmax", {kImage}, {{"axis", kOne}}},
        {"LayerNormalization", {kImage, any({6}), any({6})}},
        {"InstanceNormalization", {kImage, any({4}), any({4})}},
        {"BatchNormalization", {kImage, any({4}), any({4}), any({4}), positive({4})}},
    };
    for (const char* op : {"Relu",         "LeakyRelu",  "HardSigmoid", "HardSwish", "Elu",     "Selu",
                           "Gelu",         "Softplus",   "Mish",        "Sigmoid",   "Tanh",    "Erf",
                           "Softsign",     "Abs",        "Neg",         "Sin",       "Cos",     "Exp",
                           "Softmax",      "LogSoftmax", "Flatten",     "Identity",  "Dropout", "GlobalAveragePool",
                           "GlobalMaxPool"}) {
        cases.push_back({op, {kImage}});
    }
    for (const char* op : {"Log", "Sqrt", "Reciprocal"}) cases.push_back({op, {positive({2, 4, 5, 6})}});
    for (const char* op : {"Add", "Sub", "Mul", "Min", "Max", "Sum", "Mean"}) {
        for (const Shape& other : {kImage.shape, Shape{2, 4, 1, 1}, Shape{5, 1}, Shape{3, 1, 1, 1, 6}, Shape{}}) {
            cases.push_back({op, {kImage, any(other)}});
        }
    }
    for (const char* op : {"ReduceSum", "ReduceMean", "ReduceL2", "ReduceMax", "ReduceMin"}) {
        cases.push_back({op, {kImage, ints({1, -1})}});
        cases.push_back({op, {kImage, ints({2})}, {{"keepdims", kZero}}});
        cases.push_back({op, {any({3, 4})}});
    }
    for (const auto& more : {windowCases(), movementCases()}) cases.insert(cases.end(), more.begin(), more.end());
    return cases;
}

constexpr float kNudge = 0x1p-8F;

/// Distinct values in a random order, each further than a nudge from the others and from every kink.
Tensor spacedValues(const Operand& operand, size_t slot, Random& random) {
    const std::vector<size_t> order = random.permutation(elementCount(operand.shape));
    const float spacing = order.size() > 64 ? 0x1p-5F : 0x1p-3F;
    const float first = (operand.positive ? 0.5F : -spacing * float(std::min<size_t>(order.size() / 2, 128))) +
                        (slot % 2 == 0 ? 2 : 4) * kNudge;
    std::vector<float> values;
    values.reserve(order.size());
    for (const size_t rank : order) values.push_back(first + spacing * float(rank % 256));
    return {operand.shape, std::move(values)};
}

/// With `channelsLast`, a pool that changes nothing hands the operator its first input in the other layout.
Program programFor(const OperatorCase& tested, bool channelsLast) {
    ModelBuilder model(1, 20);
    Random random(7);
    Names inputs;
    Names parameters;
    for (const Operand& operand : tested.operands) {
        const Tensor value = operand.fixed ? *operand.fixed : spacedValues(operand, inputs.size(), random);
        inputs.push_back(value.isNull() ? "" : model.constant(value));
        if (operand.fixed) continue;
        parameters.push_back(inputs.back());
        if (channelsLast && parameters.size() == 1 && value.rank() > 2) {
            inputs.back() = model.node("MaxPool", {inputs.back()}, {{"kernel_shape", Shape(value.rank() - 2, 1)}});
        }
    }
    model.node(tested.op, inputs, tested.attributes);
    Names& outputs = model.graph().nodes.back().outputs;
    if (tested.outputs == 2) outputs.emplace_back("second");
    return {model.finish(outputs), parameters};
}

/// Runs forward and returns a fixed random mix of the outputs, whose gradient it leaves on the tape.
double mixOfOutputs(const Program& program, Run& run, const Arrays& values) {
    run.start({}, values);
    run.finish();
    Random random(3);
    double mix = 0;
    for (const std::string& name : program.graph().outputNames()) {
        Value& output = run.tape().plain(run.value(name));
        float* gradient = run.tape().gradientOf(output);
        for (size_t i = 0; i < output.size; ++i) {
            gradient[i] = random.unit() - 0.3F;
            mix += double(gradient[i]) * output.data[i];
        }
    }
    return mix;
}

Arrays gradientsOf(const Program& program, const Arrays& values) {
    Run run(program);
    mixOfOutputs(program, run, values);
    run.tape().backward();
    Arrays gradients;
    for (const auto& array : values) gradients.emplace_back(array.size());
    run.addGradientsTo(gradients);
    return gradients;
}

double relativeDistance(std::span<const float> got, std::span<const float> expected) {
    double error = 0;
    double size = 1e-12;
    for (size_t i = 0; i < expected.size(); ++i) {
        error += std::pow(got[i] - expected[i], 2);
        size += std::pow(expected[i], 2);
    }
    return std::sqrt(error / size);
}

void addCaseRows() {
    QTest::addColumn<int>("index");
    QTest::addColumn<bool>("channelsLast");
    const auto cases = allCases();
    for (int i = 0; i < std::ssize(cases); ++i) {
        QTest::addRow("%d %s", i, cases[i].op.c_str()) << i << false;
        QTest::addRow("%d %s, channels last", i, cases[i].op.c_str()) << i << true;
    }
}

}  // namespace

class GradientsTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void everyOperatorHasACase() {
        NameSet tested{"FakeQuantize"};
        for (const OperatorCase& one : allCases()) tested.insert(one.op);
        for (const auto& [op, unused] : operatorTable()) QVERIFY2(tested.contains(op), op.c_str());
    }

    void agreesWithOnnxRuntimeAndFiniteDifferences_data() { addCaseRows(); }
    void agreesWithOnnxRuntimeAndFiniteDifferences() {
        QFETCH(int, index);
        QFETCH(bool, channelsLast);
        const Program program = programFor(allCases()[index], channelsLast);
        Arrays values = program.initialValues();
        Run run(program);
        mixOfOutputs(program, run, values);
        for (const auto& [name, expected] : Session(program.graph(), Execution::Literal).run({})) {
            QCOMPARE(run.tensor(name).shape(), expected.shape());
            COMPARE_NEAR(relativeDistance(run.tensor(name).floats(), expected.floats()), 0, 2e-6);
        }
        const Arrays gradients = gradientsOf(program, values);
        for (size_t array = 0; array < values.size(); ++array) {
            std::vector<float> differences;
            for (float& value : values[array]) {
                value += kNudge;
                const double above = mixOfOutputs(program, run, values);
                value -= 2 * kNudge;
                differences.push_back(float((above - mixOfOutputs(program, run, values)) / (2 * kNudge)));
                value += kNudge;
            }
            COMPARE_NEAR(relativeDistance(gradients[array], differences), 0, 3e-3);
        }
    }

    void addsTheProductOfATransposedMatrix() {
        ModelBuilder random;
        const size_t rows = 13;
        const size_t depth = 300;
        const size_t columns = 531;
        const Tensor a = random.random({depth, rows});
        const Tensor b = random.random({depth, columns});
        std::vector<float> expected(rows * columns, 1);
        for (size_t i = 0; i < expected.size(); ++i) {
            for (size_t k = 0; k < depth; ++k)
                expected[i] += a.floats()[k * rows + i / columns] * b.floats()[k * columns + i % columns];
        }
        std::vector<float> got(expected.size(), 1);
        multiply(MatrixView{a.floats().data(), depth, rows}.transposed(), {b.floats().data(), depth, columns},
                 got.data(), columns, Write::Add);
        COMPARE_NEAR(relativeDistance(got, expected), 0, 1e-6);
    }

    void productsOfAnyShapeAndOrderAreThePlainSums() {
        Random sizes(1);
        ModelBuilder random;
        for (int round = 0; round < 60; ++round) {
            const auto matrix = [&](size_t rows, size_t columns, const Tensor& values) {
                return sizes.below(2) == 0 ? MatrixView{values.floats().data(), rows, columns}
                                           : MatrixView{values.floats().data(), columns, rows}.transposed();
            };
            const size_t rows = 1 + sizes.below(20);
            const size_t depth = 1 + sizes.below(round % 10 == 0 ? 600 : 20);
            const size_t columns = 1 + sizes.below(80);
            const Tensor values = random.random({600, 80});
            const MatrixView a = matrix(rows, depth, values);
            const MatrixView b = matrix(depth, columns, values);
            // The last value of each row is not the product's.
            std::vector<float> got(rows * (columns + 1), 7);
            std::vector<float> expected = got;
            for (size_t i = 0; i < rows * columns; ++i) {
                float& sum = expected[i + i / columns] = 0;
                for (size_t k = 0; k < depth; ++k)
                    sum += a.data[i / columns * a.rowStep + k * a.columnStep] *
                           b.data[k * b.rowStep + i % columns * b.columnStep];
            }
            multiply(a, b, got.data(), columns + 1, Write::Replace);
            COMPARE_NEAR(relativeDistance(got, expected), 0, 1e-5);
        }
    }

    void fakeQuantizeGivesTheGradientOfLearnedStepSize() {
        // The grid is -2, -1, ... 13. Inside it, the step's gradient is the rounding error, and the step is 1/15 of it.
        for (const bool passesClipped : {false, true}) {
            ModelBuilder model;
            const Names parameters{model.constant(Tensor::list<float>({-5, 0.25, 3.75, 6.125, 20, 30})),
                                   model.constant(Tensor::list<float>({-2, 13}))};
            Graph graph = model.graph();
            graph.nodes.push_back(
                FakeQuantize{{Precision::Int4}, passesClipped}.node(parameters[0], parameters[1], "y"));
            const Program program(graph, parameters);
            const Arrays values = program.initialValues();
            Run run(program);
            run.start({}, values);
            run.finish();
            QCOMPARE(run.tensor("y").toFloats(), (std::vector<float>{-2, 0, 4, 6, 13, 13}));
            std::fill_n(run.tape().gradientOf(run.value("y")), 6, 1.F);
            run.tape().backward();
            Arrays gradients{std::vector<float>(6), {0, 0}};
            run.addGradientsTo(gradients);
            const float clipped = passesClipped ? 1 : 0;
            QCOMPARE(gradients[0], (std::vector<float>{clipped, 1, 1, 1, clipped, clipped}));
            COMPARE_NEAR(gradients[1][0], passesClipped ? 0 : 1 + 0.125 / 15, 1e-6);
            COMPARE_NEAR(gradients[1][1], passesClipped ? 0 : 2 - 0.125 / 15, 1e-6);
        }
    }

    void namesTheNodeWithoutAGradient() {
        ModelBuilder model;
        const std::string before =
            model.node("LRN", {model.input("x", {1, 3, 4, 4})}, {{"size", int64_t(3)}}, "before");
        const std::string after =
            model.node("LRN", {model.conv("conv", before, 3, 3)}, {{"size", int64_t(3)}}, "after");
        const Graph graph = model.finish({after});
        const Diagnostic error = errorOf([&] { Program(graph, {graph.node("conv").input(1)}); });
        QCOMPARE(error.code, "no-gradient");
        QCOMPARE(error.node, "after");
    }

    void followsShapesThatAreComputedAtRunTime() {
        ModelBuilder model;
        const std::string conv = model.conv("conv", model.input("x", {kUnknownSize, 2, 3, 3}), 2, 4, 3);
        const std::string batch =
            model.node("Slice", {model.node("Shape", {conv}), model.integers({0}), model.integers({1})});
        const std::string shape = model.node("Concat", {batch, model.integers({-1})}, {{"axis", kZero}});
        const std::string flat = model.node("Reshape", {conv, shape});
        const Program program(model.finish({flat}), {model.graph().node("conv").input(1)});
        const Arrays values = program.initialValues();
        Run run(program);
        for (const int64_t samples : {1, 3, 2}) {
            const Feed feed{{"x", model.random({samples, 2, 3, 3})}};
            run.start(feed, values);
            run.finish();
            const Tensor expected = Session(program.graph()).run(feed).at(flat);
            QCOMPARE(run.tensor(flat).shape(), (Shape{samples, 36}));
            COMPARE_NEAR(relativeDistance(run.tensor(flat).floats(), expected.floats()), 0, 1e-6);
        }
    }
};

EQUANT_SUITE(GradientsTest)

}  // namespace equant::test

#include "gradients_test.moc"
